// hiprtc needs no GPU, so HIP's half of the prelude is checked everywhere.
#include <cstdlib>

#include "backends/gpu/source_compiler.hpp"
#include "device/module.hpp"
#include "device/program/translation.hpp"
#include "device/programs.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

detail::gpu::hip_source_compiler& hiprtc() {
  static auto* const loaded = static_cast<detail::gpu::hip_source_compiler*>(detail::load_module("hiprtc"));
  return *loaded;
}

std::string compile_with_hiprtc(const std::string& text) {
  const std::string translated = detail::translate(text, "mine", detail::signatures_in(text, {}, "mine"), backend::hip);
  return hiprtc().compile({"mine", language::portable, translated}, "gfx90a:sramecc+:xnack-");
}

TEST(hiprtc, makes_machine_code_of_portable_text_whose_notes_give_the_parameters) {
  const std::string code = compile_with_hiprtc(portable_text);
  EXPECT_THAT(code, testing::StartsWith("\177ELF"));
  EXPECT_THAT(hiprtc().parameter_sizes(code, "ferry_kernel_values"), testing::ElementsAre(8, 1, 2, 4, 4, 8, 16, 8));
  EXPECT_THAT(hiprtc().parameter_sizes(code, "ferry_kernel_nothing"), testing::IsEmpty());
  EXPECT_THAT([&] { hiprtc().parameter_sizes(code, "absent"); }, fails_with("\"absent\""));
}

TEST(hiprtc, gives_its_log_with_the_lines_of_the_text) {
  EXPECT_THAT([] { compile_with_hiprtc("FERRY_KERNEL void f(int a,\n int b) {\n a = undeclared; }"); },
              fails_with<compile_error>("mine:3", "undeclared"));
}

// With Debian 12's packages, OpenCL must stay out.
TEST(hiprtc, survives_a_later_look_at_all_back_ends) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto compile_and_look = [] {
    compile_with_hiprtc("FERRY_KERNEL void f(int a) {}");
    std::_Exit(backends().empty() ? 1 : 0);
  };
  EXPECT_EXIT(compile_and_look(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace ferry::test
