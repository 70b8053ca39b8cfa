// What it needs shows only as it runs: a team within a team, or an entry that it looks up as a plug-in would.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  puts("started");
  if (argc > 1 && strcmp(argv[1], "loaded") == 0) {
    void (*start_ordered)(void) = NULL;
    *(void**)&start_ordered = dlsym(dlopen(NULL, RTLD_NOW), "GOMP_ordered_start");
    start_ordered();
  }
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp parallel num_threads(2)
  puts("nested");
  return 0;
}
