// Regions, shared work and locks. What it prints depends on the settings alone, and not on timing.
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>

enum { n = 1000 };

static int calls;
#pragma omp threadprivate(calls)

static void regions(void) {
  int numbers = 0, size = 0, singles = 0, masters = 0, agreed = 0, inner = 0;
  calls = 10;
#pragma omp parallel copyin(calls) reduction(+ : numbers, agreed, inner)
  {
    numbers += omp_get_thread_num();
    calls += omp_get_thread_num();
    for (int round = 0; round < 50; ++round) {
      int chosen = 0;
#pragma omp single copyprivate(chosen)
      chosen = ++singles;
#pragma omp master
      size = omp_get_num_threads(), ++masters;
#pragma omp barrier
      agreed += chosen == round + 1 && masters == chosen;
#pragma omp barrier
    }
#pragma omp parallel
#pragma omp atomic
    inner += omp_get_level() * 100 + omp_get_num_threads() + omp_get_team_size(1) * omp_get_ancestor_thread_num(1);
  }
  int kept = 0;
#pragma omp parallel reduction(+ : kept)
  kept += calls == 10 + omp_get_thread_num();
  printf("regions %d %d %d %d %d %d %d\n", numbers, size, singles, masters, agreed, inner, kept);

#pragma omp parallel num_threads(2)
#pragma omp master
  printf("inside %d %d %d\n", omp_get_num_threads(), omp_in_parallel(), omp_get_active_level());
#pragma omp parallel if (size < 0)
  printf("alone %d %d %d\n", omp_get_num_threads(), omp_in_parallel(), omp_get_level());
}

static void loops(void) {
  static int visits[n], owners[n];
  long sum = 0, last = 0, largest = 0;
  unsigned long long wide = 0;
#pragma omp parallel
  {
#pragma omp for schedule(static, 3) nowait
    for (int i = 0; i < n; ++i) owners[i] = omp_get_thread_num();
#pragma omp for schedule(dynamic, 7) nowait
    for (int i = 0; i < n; ++i)
#pragma omp atomic
      ++visits[i];
#pragma omp for schedule(guided) nowait
    for (int i = n - 1; i >= 0; i -= 3)
#pragma omp atomic
      ++visits[i];
#pragma omp for schedule(monotonic : dynamic) nowait
    for (int i = 5; i < (int)wide; ++i) visits[0] = -1;
#pragma omp for schedule(runtime) collapse(2) reduction(+ : sum) reduction(max : largest) lastprivate(last)
    for (long i = -20; i < 20; i += 3)
      for (long j = 0; j < 11; ++j) sum += last = i * j, largest = i * j > largest ? i * j : largest;
#pragma omp for schedule(dynamic, 1000000) reduction(+ : wide)
    for (unsigned long long i = ULLONG_MAX - 100 - (unsigned)last; i < ULLONG_MAX - 7; i += 7) wide += i % 1000;
  }
#pragma omp parallel for schedule(guided, 5)
  for (int i = 0; i < n; i += 2) visits[i] += 10;
  long digest = 0;
  for (int i = 0; i < n; ++i) digest += (long)(i + 1) * (visits[i] + 100 * owners[i]);
  printf("loops %ld %ld %ld %ld %llu\n", digest, sum, last, largest, wide);
}

static void sections(void) {
  int done[4] = {0};
#pragma omp parallel sections
  {
    ++done[0];
#pragma omp section
    ++done[1];
  }
#pragma omp parallel
  for (int round = 0; round < 3; ++round) {
#pragma omp sections
    {
      done[2] += done[0];
#pragma omp section
      done[3] += 2 * done[1];
    }
  }
  printf("sections %d %d %d %d\n", done[0], done[1], done[2], done[3]);
}

static void exclusion(void) {
  long plain = 0, named = 0, locked = 0, depths = 0;
  long double wide = 0;
  omp_lock_t lock;
  omp_nest_lock_t nested;
  omp_init_lock(&lock);
  omp_init_nest_lock(&nested);
#pragma omp parallel for
  for (int i = 0; i < 20 * n; ++i) {
#pragma omp critical
    {
      ++plain;
#pragma omp critical(inner)
      named += 2;
    }
#pragma omp atomic
    wide += 0.5L;
    omp_set_lock(&lock);
    locked += 1 + omp_test_lock(&lock);
    omp_unset_lock(&lock);
    omp_set_nest_lock(&nested);
    depths += omp_test_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
  }
  omp_destroy_lock(&lock);
  omp_destroy_nest_lock(&nested);
  printf("exclusion %ld %ld %ld %ld %Lg\n", plain, named, locked, depths, wide);
}

static void* sum_in_a_region(void* result) {
  long sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
  for (int i = 0; i < n; ++i) sum += i;
  *(long*)result = sum;
  return NULL;
}

static void own_threads(void) {
  long sums[2] = {0, 0};
  pthread_t other;
  pthread_create(&other, NULL, sum_in_a_region, &sums[0]);
  sum_in_a_region(&sums[1]);
  pthread_join(other, NULL);
  printf("threads %ld %ld\n", sums[0], sums[1]);
}

static void controls(void) {
  omp_sched_t kind;
  int chunk = 0;
  omp_get_schedule(&kind, &chunk);
  printf("controls %d %d %d %d %d\n", omp_get_max_threads(), omp_get_thread_limit(), (int)kind, chunk,
         omp_get_wtime() > 0 && omp_get_wtick() > 0 && omp_get_num_procs() > 0);
  omp_set_num_threads(4);
  omp_set_schedule(omp_sched_static | omp_sched_monotonic, 0);
}

int main(void) {
  for (int round = 0; round < 2; ++round) {
    regions();
    loops();
    sections();
    exclusion();
    own_threads();
    controls();
  }
  return 0;
}
