// Kernel text that several tests compile.
#pragma once

namespace ferry::test {

/// Uses all of the prelude, and every form of parameter.
inline constexpr const char* portable_text = R"(
#define SHOWN "FERRY_KERNEL void in_a_directive(int) {" /* FERRY_KERNEL
  in a comment */
// FERRY_KERNEL void in_a_comment(
typedef struct { int8_t small; double large; } pair;

FERRY_FUNCTION int64_t digits(index_t hundreds, index_t tens, index_t ones) { return 100 * hundreds + 10 * tens + ones; }

FERRY_KERNEL void triad(FERRY_GLOBAL double* FERRY_RESTRICT a, FERRY_GLOBAL const double* const b,
                        FERRY_GLOBAL double const *c,  // any spelling
                        const double scalar, index_t n)
{
  const index_t i = ferry_index(0);
  if (i < n) a[i] = b[i] + scalar * c[i];
}

FERRY_KERNEL void place(FERRY_VIEW(int64_t, 3) to, FERRY_VIEW(const short, 2) from, FERRY_VIEW(unsigned char, 1) more) {
  const index_t k = ferry_index(0), j = ferry_index(1), i = ferry_index(2);
  if (i < to.extent[0] && j < to.extent[1] && k < to.extent[2])
    FERRY_AT3(to, i, j, k) = digits(i, j, k) + FERRY_AT2(from, i, j) + FERRY_AT(more, k);
}

FERRY_KERNEL void values(FERRY_GLOBAL double* to, int8_t a, uint16_t b, int c, float d, uint64_t e, pair f,
                         FERRY_GLOBAL const int* absent) {
  if (ferry_index(0) != 0) return;
  to[0] = a, to[1] = b, to[2] = c, to[3] = d, to[4] = e, to[5] = f.small, to[6] = f.large, to[7] = absent == 0;
}

// Each item reads what the one at the other end of its group wrote.
FERRY_KERNEL void mirror(FERRY_GLOBAL int64_t* to, FERRY_LOCAL uint8_t* ones, FERRY_LOCAL int64_t* tens,
                         FERRY_GLOBAL int* count) {
  FERRY_LOCAL_ARRAY int hundreds[64];
  const index_t own = ferry_index_in_group(0), other = ferry_group_size(0) - 1 - own;
  ones[own] = own, tens[own] = ferry_group(0), hundreds[own] = ferry_groups(0);
  ferry_barrier();
  to[ferry_index(0)] = digits(hundreds[other], tens[other], ones[other]);
  ferry_atomic_add(count, 1);
}

#if defined(FERRY_CUDA) + defined(FERRY_HIP) + defined(FERRY_OPENCL) == 1
FERRY_KERNEL void nothing(void) {}
#endif
)";

}  // namespace ferry::test
