#pragma once

#include <string>
#include <vector>

namespace ferry::command {

struct run_arguments {
  std::vector<std::string> words;  ///< the program, and its arguments
  bool openmp = false;
  bool blas = false;  ///< holds anyway unless `openmp` does
};

/// `ferry run`. This process becomes the program, so its status and signals are the program's own. It returns only if
/// that fails, with the status that a shell would give.
int run_program(const run_arguments& given);

}  // namespace ferry::command
