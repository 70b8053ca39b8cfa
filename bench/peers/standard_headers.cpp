// The least that includes four standard headers and uses each. bench_host_compile times its compilation.
#include <functional>
#include <memory>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const auto first = std::make_shared<std::string>(words[0]);
  const std::function<std::size_t()> length = [first] { return first->size(); };
  return length() > 0 ? 0 : 1;
}
