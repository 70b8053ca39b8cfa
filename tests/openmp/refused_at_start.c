// Its calls alone show what it needs, so it must not print a line.
#include <stdio.h>

int main(void) {
  int sum = 0;
  puts("started");
#pragma omp parallel for ordered
  for (int i = 0; i < 4; ++i)
#pragma omp ordered
    printf("%d\n", i);
#pragma omp parallel
  {
#pragma omp cancel parallel
  }
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp task in_reduction(+ : sum)
  ++sum;
  return sum != 1;
}
