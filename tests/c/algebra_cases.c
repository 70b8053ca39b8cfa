// The entries are small whole numbers, so products are exact in any order.
#include <complex.h>

#include "c/cases.h"

enum { order = 5, entries = order * order };

/// Three matrices of a flow, in real or in complex numbers, and what they held at first.
typedef struct problem {
  ferry_flow flow;
  int is_complex;
  double complex start[3][entries];
  double parts[3][2 * entries];
  ferry_data a, b, c;
} problem;

static void set_up(problem* p, ferry_device device, int is_complex) {
  p->flow = flow_on(device);
  p->is_complex = is_complex;
  OK(ferry_set_tile(p->flow, 2));
  ferry_data* const handles[] = {&p->a, &p->b, &p->c};
  for (int m = 0; m < 3; ++m) {
    for (int k = 0; k < entries; ++k) {
      const double real = (k * k + 3 * m) % 7 - 3, imaginary = is_complex && k % (order + 1) != 0 ? (k + m) % 4 - 1 : 0;
      p->start[m][k] = real + imaginary * I;
      p->parts[m][is_complex ? 2 * k : k] = real;
      if (is_complex) p->parts[m][2 * k + 1] = imaginary;
    }
    ferry_view memory = matrix_at(p->parts[m], order, order);
    if (is_complex) memory.number = FERRY_COMPLEX, memory.element_size *= 2;
    *handles[m] = adopted(p->flow, "matrix", memory);
  }
}

/// How a routine sees a matrix.
typedef enum form { as_it_is, transposed, adjoint, symmetric_lower, hermitian_lower, unit_lower } form;

static double complex seen(const double complex* m, form as, int i, int j) {
  const double complex own = m[i + order * j], mirrored = m[j + order * i];
  if (as == transposed || (as == symmetric_lower && i < j)) return mirrored;
  if (as == adjoint || (as == hermitian_lower && i < j)) return conj(mirrored);
  return as != unit_lower || i > j ? own : i == j;
}

static double complex product(const problem* p, int left, form of_left, int right, form of_right, int at) {
  double complex sum = 0;
  for (int k = 0; k < order; ++k)
    sum += seen(p->start[left], of_left, at % order, k) * seen(p->start[right], of_right, k, at / order);
  return sum;
}

static double complex result_at(const problem* p, int k) {
  return p->is_complex ? p->parts[2][2 * k] + p->parts[2][2 * k + 1] * I : p->parts[2][k];
}

static void tear_down(problem* p) {
  OK(ferry_flow_destroy(p->flow));
  ferry_data_destroy(p->a);
  ferry_data_destroy(p->b);
  ferry_data_destroy(p->c);
}

static const double two[2] = {2, 0}, three[2] = {3, 0}, half[2] = {0.5, 0};

// After CALL, entry k of c must be VALUE, or as it was if it is outside the triangle that the call writes.
#define EXPECT_RESULT(is_complex, call, is_lower_only, value)                                           \
  do {                                                                                                  \
    problem p;                                                                                          \
    set_up(&p, device, is_complex);                                                                     \
    OK(call);                                                                                           \
    tear_down(&p);                                                                                      \
    for (int k = 0; k < entries; ++k) {                                                                 \
      const double complex old = p.start[2][k];                                                         \
      if (!EXPECT(result_at(&p, k) == (is_lower_only && k % order < k / order ? old : (value)))) break; \
    }                                                                                                   \
  } while (0)

static ferry_status multiply_and_solve(problem* p) {
  const ferry_transpose no = FERRY_NO_TRANSPOSE;
  OK(ferry_trmm(p->flow, FERRY_LEFT, FERRY_LOWER, no, FERRY_UNIT_DIAGONAL, two, p->a, p->c));
  return ferry_trsm(p->flow, FERRY_LEFT, FERRY_LOWER, no, FERRY_UNIT_DIAGONAL, half, p->a, p->c);
}

void real_routines_equal_their_definitions(ferry_device device) {
  const ferry_transpose no = FERRY_NO_TRANSPOSE, yes = FERRY_TRANSPOSE;
  EXPECT_RESULT(0, ferry_gemm(p.flow, yes, no, two, p.a, p.b, three, p.c), 0,
                2 * product(&p, 0, transposed, 1, as_it_is, k) + 3 * old);
  EXPECT_RESULT(0, ferry_gemmt(p.flow, FERRY_LOWER, no, yes, two, p.a, p.b, three, p.c), 1,
                2 * product(&p, 0, as_it_is, 1, transposed, k) + 3 * old);
  EXPECT_RESULT(0, ferry_symm(p.flow, FERRY_RIGHT, FERRY_LOWER, two, p.a, p.b, three, p.c), 0,
                2 * product(&p, 1, as_it_is, 0, symmetric_lower, k) + 3 * old);
  EXPECT_RESULT(0, ferry_syrk(p.flow, FERRY_LOWER, yes, two, p.a, three, p.c), 1,
                2 * product(&p, 0, transposed, 0, as_it_is, k) + 3 * old);
  EXPECT_RESULT(
      0, ferry_syr2k(p.flow, FERRY_LOWER, no, two, p.a, p.b, three, p.c), 1,
      2 * (product(&p, 0, as_it_is, 1, transposed, k) + product(&p, 1, as_it_is, 0, transposed, k)) + 3 * old);
  EXPECT_RESULT(0, ferry_trmm(p.flow, FERRY_RIGHT, FERRY_LOWER, no, FERRY_UNIT_DIAGONAL, two, p.a, p.c), 0,
                2 * product(&p, 2, as_it_is, 0, unit_lower, k));
  EXPECT_RESULT(0, multiply_and_solve(&p), 0, old);
}

void complex_routines_equal_their_definitions(ferry_device device) {
  const ferry_transpose no = FERRY_NO_TRANSPOSE, conjugate = FERRY_CONJUGATE_TRANSPOSE;
  const double two_i[2] = {0, 2}, only_three = 3;
  EXPECT_RESULT(1, ferry_gemm(p.flow, no, conjugate, two_i, p.a, p.b, three, p.c), 0,
                2 * I * product(&p, 0, as_it_is, 1, adjoint, k) + 3 * old);
  EXPECT_RESULT(1, ferry_hemm(p.flow, FERRY_LEFT, FERRY_LOWER, two, p.a, p.b, two_i, p.c), 0,
                2 * product(&p, 0, hermitian_lower, 1, as_it_is, k) + 2 * I * old);
  EXPECT_RESULT(1, ferry_herk(p.flow, FERRY_LOWER, conjugate, &only_three, p.a, &only_three, p.c), 1,
                3 * product(&p, 0, adjoint, 0, as_it_is, k) + 3 * old);
  EXPECT_RESULT(1, ferry_her2k(p.flow, FERRY_LOWER, no, two_i, p.a, p.b, &only_three, p.c), 1,
                2 * I * (product(&p, 0, as_it_is, 1, adjoint, k) - product(&p, 1, as_it_is, 0, adjoint, k)) + 3 * old);
}

void cholesky_solves_or_names_the_bad_block(ferry_device device) {
  double matrix[4] = {4, 2, 2, 5}, sides[2] = {8, 12};
  ferry_flow flow = flow_on(device);
  ferry_data a = adopted(flow, "a", matrix_at(matrix, 2, 2)), b = adopted(flow, "b", matrix_at(sides, 2, 1));
  OK(ferry_potrf(flow, FERRY_UPPER, a));
  OK(ferry_potrs(flow, FERRY_UPPER, a, b));
  OK(ferry_flow_wait(flow));
  EXPECT(matrix[0] == 2 && matrix[2] == 1 && matrix[3] == 2 && sides[0] == 1 && sides[1] == 2);

  FAILS(ferry_potrf(flow, (ferry_triangle)2, a), FERRY_ERROR, "the triangle is 2");
  matrix[3] = -1;
  OK(ferry_potrf(flow, FERRY_UPPER, a));
  FAILS(ferry_flow_destroy(flow), FERRY_NOT_POSITIVE_DEFINITE, "");
  EXPECT(ferry_last_error_number() == 2);
  ferry_data_destroy(a);
  ferry_data_destroy(b);
}

static void only_dotc_conjugates(ferry_device device) {
  double complex x = I, products[2] = {0, 0};
  ferry_view of = {&x, sizeof(x), FERRY_COMPLEX, 1, {1}, {1}};
  ferry_flow flow = flow_on(device);
  ferry_data all[3] = {adopted(flow, "x", of)};
  for (int i = 0; i < 2; ++i) {
    of.data = &products[i];
    all[i + 1] = adopted(flow, "product", of);
  }
  OK(ferry_dot(flow, all[0], all[0], all[1]));
  OK(ferry_dotc(flow, all[0], all[0], all[2]));
  OK(ferry_flow_destroy(flow));
  EXPECT(products[0] == -1 && products[1] == 1);
  for (int i = 0; i < 3; ++i) ferry_data_destroy(all[i]);
}

void vector_routines_equal_their_definitions(ferry_device device) {
  only_dotc_conjugates(device);
  double matrix[4] = {1, 2, 3, 4}, xs[2] = {3, 4}, ys[2] = {1, -1}, dot = 0, norm = 0;
  ferry_flow flow = flow_on(device);
  ferry_data all[] = {adopted(flow, "a", matrix_at(matrix, 2, 2)), adopted(flow, "x", vector_at(xs, 2)),
                      adopted(flow, "y", vector_at(ys, 2)), adopted(flow, "dot", vector_at(&dot, 1)),
                      adopted(flow, "norm", vector_at(&norm, 1))};
  OK(ferry_gemv(flow, FERRY_TRANSPOSE, two, all[0], all[1], three, all[2]));
  OK(ferry_axpby(flow, three, all[1], two, all[2]));
  OK(ferry_dot(flow, all[1], all[2], all[3]));
  OK(ferry_nrm2(flow, all[1], all[4]));
  FAILS(ferry_nrm2(flow, all[0], all[4]), FERRY_ERROR, "\"a\" to have the rank 1");
  OK(ferry_flow_destroy(flow));
  EXPECT(ys[0] == 59 && ys[1] == 106 && dot == 601 && norm == 5);
  for (int i = 0; i < 5; ++i) ferry_data_destroy(all[i]);
}
