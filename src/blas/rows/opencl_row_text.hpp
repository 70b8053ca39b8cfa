// The steps of steps.hpp and the arithmetic of numbers.hpp as source kernels. The precision is an argument, on which
// all items branch alike, so a device builds one small program for all four.
#pragma once

namespace ferry::blas::detail {

/// GROUP is the number of items in a group, and RUN that of the adjacent rows which a group takes at a time.
inline constexpr const char* opencl_row_text = R"(
// A kind is a blas::detail::precision.
#define IS_DOUBLE(kind) (((kind) & 1) != 0)
#define IS_COMPLEX(kind) (((kind) & 2) != 0)

typedef struct { double re, im; } number;

FERRY_FUNCTION number number_of(double re, double im) {
  const number made = {re, im};
  return made;
}

FERRY_FUNCTION double load_part(int kind, FERRY_GLOBAL const void* from, index_t i) {
  return IS_DOUBLE(kind) ? ((FERRY_GLOBAL const double*)from)[i] : (double)((FERRY_GLOBAL const float*)from)[i];
}

FERRY_FUNCTION number load(int kind, FERRY_GLOBAL const void* from, index_t i) {
  if (!IS_COMPLEX(kind)) return number_of(load_part(kind, from, i), 0);
  return number_of(load_part(kind, from, 2 * i), load_part(kind, from, 2 * i + 1));
}

FERRY_FUNCTION void store_part(int kind, FERRY_GLOBAL void* to, index_t i, double value) {
  if (IS_DOUBLE(kind)) ((FERRY_GLOBAL double*)to)[i] = value;
  else ((FERRY_GLOBAL float*)to)[i] = (float)value;
}

FERRY_FUNCTION void store(int kind, FERRY_GLOBAL void* to, index_t i, number value) {
  store_part(kind, to, IS_COMPLEX(kind) ? 2 * i : i, value.re);
  if (IS_COMPLEX(kind)) store_part(kind, to, 2 * i + 1, value.im);
}

FERRY_FUNCTION bool is_zero(number x) { return x.re == 0 && x.im == 0; }
FERRY_FUNCTION number plus(number a, number b) { return number_of(a.re + b.re, a.im + b.im); }

FERRY_FUNCTION number times(int kind, number a, number b) {
  if (!IS_COMPLEX(kind)) return number_of(a.re * b.re, 0);
  return number_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

FERRY_FUNCTION number scaled_by(int kind, number by, number x) {
  return IS_COMPLEX(kind) && by.im == 0 ? number_of(by.re * x.re, by.re * x.im) : times(kind, by, x);
}

FERRY_FUNCTION int exponent_of(number x) {
  const double size = fmax(fabs(x.re), fabs(x.im));
  return size != 0 && isfinite(size) ? ilogb(size) : 0;
}

FERRY_FUNCTION number shifted(number x, int exponent) { return number_of(ldexp(x.re, exponent), ldexp(x.im, exponent)); }

FERRY_FUNCTION number over(int kind, number a, number b) {
  if (b.im == 0) return number_of(a.re / b.re, IS_COMPLEX(kind) ? a.im / b.re : 0);
  if (fabs(b.re) < fabs(b.im)) {
    a = number_of(a.im, -a.re);
    b = number_of(b.im, -b.re);
  }
  const int of_a = exponent_of(a), of_b = exponent_of(b);
  a = shifted(a, -of_a);
  b = shifted(b, -of_b);
  const double ratio = b.im / b.re, divisor = b.re + b.im * ratio;
  return shifted(number_of((a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor), of_a - of_b);
}

// `form` has the kind of the data, 4 if there is a numerator, and 8 if there is a denominator.
FERRY_FUNCTION number factor(int kind, double re, double im, int form, FERRY_GLOBAL const void* numerator,
                             FERRY_GLOBAL const void* denominator) {
  number value = number_of(re, im);
  if ((form & 4) != 0) value = scaled_by(kind, value, load(form, numerator, 0));
  if ((form & 8) != 0) value = over(kind, value, load(form, denominator, 0));
  return value;
}
#define FACTOR(name) factor(kind, name##_re, name##_im, name##_form, name##_numerator, name##_denominator)

FERRY_FUNCTION void add_term(int kind, number alpha, number term, number beta, FERRY_GLOBAL void* y, index_t at) {
  const number scaled = is_zero(alpha) ? number_of(0, 0) : scaled_by(kind, alpha, term);
  store(kind, y, at, is_zero(beta) ? scaled : plus(scaled, scaled_by(kind, beta, load(kind, y, at))));
}

// Neighbouring items take neighbouring rows, for a GPU, and a group stays within a run that fits the cache of a CPU.
FERRY_FUNCTION index_t first_row() { return ferry_group(0) * RUN + ferry_index_in_group(0); }
FERRY_FUNCTION index_t next_row(index_t i) {
  return i + GROUP + ((i + GROUP) % RUN < GROUP ? (ferry_groups(0) - 1) * RUN : 0);
}

FERRY_KERNEL void add_vector(int kind, double alpha_re, double alpha_im, int alpha_form,
                             FERRY_GLOBAL const void* alpha_numerator, FERRY_GLOBAL const void* alpha_denominator,
                             double beta_re, double beta_im, int beta_form, FERRY_GLOBAL const void* beta_numerator,
                             FERRY_GLOBAL const void* beta_denominator, FERRY_GLOBAL void* y, index_t y_stride,
                             FERRY_GLOBAL const void* x, index_t x_stride, index_t rows) {
  const number alpha = FACTOR(alpha), beta = FACTOR(beta);
  for (index_t i = first_row(); i < rows; i = next_row(i))
    add_term(kind, alpha, load(kind, x, i * x_stride), beta, y, i * y_stride);
}

// `lanes` items share a row.
FERRY_KERNEL void add_product(int kind, double alpha_re, double alpha_im, int alpha_form,
                              FERRY_GLOBAL const void* alpha_numerator, FERRY_GLOBAL const void* alpha_denominator,
                              double beta_re, double beta_im, int beta_form, FERRY_GLOBAL const void* beta_numerator,
                              FERRY_GLOBAL const void* beta_denominator, FERRY_GLOBAL void* y, index_t y_stride,
                              FERRY_GLOBAL const void* x, index_t x_stride, index_t rows,
                              FERRY_GLOBAL const index_t* offsets, FERRY_GLOBAL const int* columns,
                              FERRY_GLOBAL const void* values, index_t first_entry, index_t first_column, int lanes) {
  FERRY_LOCAL_ARRAY double re[GROUP];
  FERRY_LOCAL_ARRAY double im[GROUP];
  const int item = (int)ferry_index_in_group(0), lane = item % lanes;
  const index_t row = ferry_group(0) * (GROUP / lanes) + item / lanes;
  number sum = number_of(0, 0);
  if (row < rows) {
    for (index_t k = offsets[row] - first_entry + lane; k < offsets[row + 1] - first_entry; k += lanes)
      sum = plus(sum, times(kind, load(kind, values, k), load(kind, x, (columns[k] - first_column) * x_stride)));
  }
  re[item] = sum.re;
  im[item] = sum.im;
  ferry_barrier();
  if (row < rows && lane == 0) {
    for (int k = 1; k < lanes; ++k) sum = plus(sum, number_of(re[item + k], im[item + k]));
    add_term(kind, FACTOR(alpha), sum, FACTOR(beta), y, row * y_stride);
  }
}

typedef struct { double of[3]; } sums;

FERRY_FUNCTION sums with_square(sums own, double value) {
  const double size = fabs(value);
  if (size > 0x1p480) own.of[0] += (size * 0x1p-600) * (size * 0x1p-600);
  else if (size < 0x1p-480) own.of[1] += (size * 0x1p600) * (size * 0x1p600);
  else own.of[2] += size * size;
  return own;
}

FERRY_FUNCTION sums total_of(FERRY_LOCAL const sums* of_items) {
  sums total = {{0, 0, 0}};
  for (int item = 0; item < GROUP; ++item)
    for (int k = 0; k < 3; ++k) total.of[k] += of_items[item].of[k];
  return total;
}

// Sums the squares of x, or its products with y.
FERRY_KERNEL void sum_rows(int kind, int squares, int conjugates, FERRY_GLOBAL const void* x, index_t x_stride,
                           FERRY_GLOBAL const void* y, index_t y_stride, index_t rows, FERRY_GLOBAL void* parts) {
  FERRY_LOCAL_ARRAY sums of_items[GROUP];
  sums own = {{0, 0, 0}};
  for (index_t i = first_row(); i < rows; i = next_row(i)) {
    const number left = load(kind, x, i * x_stride);
    if (squares) {
      own = with_square(own, left.re);
      if (IS_COMPLEX(kind)) own = with_square(own, left.im);
    } else {
      const number term = times(kind, number_of(left.re, conjugates ? -left.im : left.im), load(kind, y, i * y_stride));
      own.of[0] += term.re;
      own.of[1] += term.im;
    }
  }
  of_items[ferry_index_in_group(0)] = own;
  ferry_barrier();
  if (ferry_index_in_group(0) == 0) ((FERRY_GLOBAL sums*)parts)[ferry_group(0)] = total_of(of_items);
}

// One group runs it.
FERRY_KERNEL void store_total(int kind, int squares, FERRY_GLOBAL const void* parts, index_t count,
                              FERRY_GLOBAL void* result) {
  FERRY_LOCAL_ARRAY sums of_items[GROUP];
  sums own = {{0, 0, 0}};
  for (index_t i = ferry_index_in_group(0); i < count; i += GROUP)
    for (int k = 0; k < 3; ++k) own.of[k] += ((FERRY_GLOBAL const sums*)parts)[i].of[k];
  of_items[ferry_index_in_group(0)] = own;
  ferry_barrier();
  if (ferry_index_in_group(0) == 0) {
    const sums total = total_of(of_items);
    number value = number_of(total.of[0], total.of[1]);
    if (squares) {
      const double large = sqrt(total.of[0]) * 0x1p600, small = sqrt(total.of[1]) * 0x1p-600, middle = sqrt(total.of[2]);
      value.re = isnan(middle) ? middle : hypot(large, hypot(middle, small));
    }
    store(kind, result, 0, value);
  }
}
)";

}  // namespace ferry::blas::detail
