// NVRTC needs no GPU, so the CUDA half of the prelude is checked everywhere.
#include "backends/gpu/source_compiler.hpp"

#include "device/module.hpp"
#include "device/program/translation.hpp"
#include "device/programs.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

std::string compile_with_nvrtc(const std::string& text, int architecture) {
  auto& compiler = *static_cast<detail::gpu::source_compiler*>(detail::load_module("nvrtc"));
  const std::string translated =
      detail::translate(text, "mine", detail::signatures_in(text, {}, "mine"), backend::cuda);
  return compiler.compile({"mine", language::portable, translated}, std::to_string(architecture));
}

TEST(nvrtc, makes_machine_code_of_portable_text_or_ptx_for_a_gpu_that_it_does_not_know) {
  EXPECT_THAT(compile_with_nvrtc(portable_text, 90), testing::StartsWith("\177ELF"));
  EXPECT_THAT(compile_with_nvrtc(portable_text, 990), testing::HasSubstr(".entry ferry_kernel_mirror("));
}

TEST(nvrtc, gives_its_log_with_the_lines_of_the_text) {
  EXPECT_THAT([] { compile_with_nvrtc("FERRY_KERNEL void f(int a,\n int b) {\n a = undeclared; }", 90); },
              fails_with<compile_error>("mine(3)", "undeclared"));
}

}  // namespace
}  // namespace ferry::test
