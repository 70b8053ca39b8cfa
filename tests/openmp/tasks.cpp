// Tasks. What it prints does not depend on timing.
#include <omp.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

/// A seeded program whose result is that of running its tasks in order.
void random_dependences() {
  std::array<unsigned long, 12> all{};
  unsigned long* const cells = all.data();
  std::iota(all.begin(), all.end(), 1);
  std::mt19937 engine{7};
  for (int task = 0; task < 4000; ++task) {
    const std::size_t a = engine() % 12, b = engine() % 12, c = engine() % 12, kind = engine() % 40;
    if (kind < 14) {
#pragma omp task depend(in : cells[a], cells[b]) depend(out : cells[c]) priority(task % 7)
      cells[c] = 3 * cells[a] + cells[b];
    } else if (kind < 24) {
#pragma omp task depend(inout : cells[c]) if (kind != 14)
      cells[c] = 5 * cells[c] + 1;
    } else if (kind < 39 && a != c) {
#pragma omp task depend(mutexinoutset : cells[c]) depend(in : cells[a])
      cells[c] += cells[a];
    } else {
#pragma omp taskwait depend(in : cells[a])
      std::printf("%lu ", cells[a] % 1000);
    }
  }
#pragma omp taskwait
  std::printf("\ndependences %lu\n", std::accumulate(all.begin(), all.end(), 0UL));
}

long fibonacci(int n) {
  if (n < 2) return n;
  long first = 0, second = 0;
#pragma omp task shared(first) final(n < 6)
  first = fibonacci(n - 1);
#pragma omp task shared(second) untied mergeable
  second = fibonacci(n - 2);
#pragma omp taskwait
  return first + second;
}

/// Each task makes the next and ends.
void line_of_descendants(int left, std::atomic<int>* made) {
  if (left == 0) return;
  ++*made;
#pragma omp task
  line_of_descendants(left - 1, made);
}

struct alignas(128) counted {
  counted() { ++alive; }
  counted(const counted& other) : text(other.text) { ++alive; }
  counted& operator=(const counted&) = delete;
  ~counted() { --alive; }

  static inline std::atomic<int> alive = 0;
  std::string text;
};

void private_copies() {
  std::vector<std::string> seen(20);
  std::atomic<int> in_final = 0;
#pragma omp taskgroup
  {
    counted own;
    for (std::size_t i = 0; i < seen.size(); ++i) {
      own.text += static_cast<char>('a' + i);
#pragma omp task firstprivate(own) shared(seen, in_final) final(i % 2 == 0)
      {
#pragma omp task firstprivate(own) shared(seen, in_final)
        seen[i] = reinterpret_cast<std::size_t>(&own) % 128 == 0 ? own.text : "misaligned", in_final += omp_in_final();
      }
    }
  }
  std::printf("copies %s %s %d\n", seen[3].c_str(), seen[19].c_str(), in_final.load());
}

void loops_of_tasks() {
  std::vector<long> values(1000);
  long last = 0;
  int tasks = 0, is_first = 1;
#pragma omp taskloop shared(values) grainsize(30) lastprivate(last)
  for (std::size_t i = 0; i < values.size(); ++i) last = values[i] = static_cast<long>(i * i);
#pragma omp taskloop shared(values, tasks) num_tasks(7) firstprivate(is_first) nogroup
  for (long i = 999; i > 0; i -= 4) {
    values[static_cast<std::size_t>(i)] += i;
#pragma omp atomic
    tasks += is_first;
    is_first = 0;
  }
#pragma omp taskwait
  std::printf("taskloops %ld %ld %d\n", std::accumulate(values.begin(), values.end(), 0L), last, tasks);
}

void tasks_of_all_threads() {
  std::atomic<int> finished = 0, right = 0;
#pragma omp parallel
  {
    for (int i = 0; i < 100; ++i) {
#pragma omp task
      finished += omp_get_thread_num() < omp_get_num_threads() ? 1 : 0;
    }
#pragma omp barrier
    right += finished == 100 * omp_get_num_threads() ? 1 : 0;
  }
  std::printf("barrier %d\n", right.load());
}

}  // namespace

int main() {
#pragma omp parallel
#pragma omp single
  {
    random_dependences();
    std::printf("fibonacci %ld\n", fibonacci(18));
    std::atomic<int> made = 0;
#pragma omp taskgroup
    line_of_descendants(100'000, &made);
    std::printf("descendants %d\n", made.load());
    private_copies();
    loops_of_tasks();
  }
  tasks_of_all_threads();
  std::printf("outside a region %ld %d\n", fibonacci(10), counted::alive.load());
}
