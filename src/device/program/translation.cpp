#include "device/program/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "device/program/compiler_driver.hpp"
#include "device/program/prelude.hpp"

namespace ferry::detail {
namespace {

/// The parameters that the driver fills, and the statements that make the declared ones from them.
class kernel_heading {
 public:
  kernel_heading(const source_signature& signature, backend target) : name_(signature.name), target_(target) {
    for (const kernel_parameter& each : signature.parameters) {
      switch (each.passed_as) {
        case kernel_argument::form::value: parameters_.push_back(each.declaration); break;
        case kernel_argument::form::pointer: add_pointer(each.declaration, each.name); break;
        case kernel_argument::form::view: add_view(each); break;
        case kernel_argument::form::local: add_local(each); break;
      }
    }
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{} void {}{}({}) {{{}", target_ != backend::opencl ? "extern \"C\" __global__" : "__kernel",
                       portable_prefix, name_, fmt::join(parameters_, ", "), statements_);
  }

 private:
  void add_pointer(const std::string& declaration, const std::string& name) {
    if (target_ != backend::opencl) return parameters_.push_back(declaration);
    parameters_.push_back(fmt::format("__global char* ferry_buffer_{0}, index_t ferry_offset_{0}", name));
    statements_ += fmt::format(" {0} = (__global void*)(ferry_buffer_{1} + ferry_offset_{1});", declaration, name);
  }

  void add_view(const kernel_parameter& view) {
    add_pointer(fmt::format("FERRY_GLOBAL {}* ferry_data_{}", view.element, view.name), view.name);
    parameters_.push_back(fmt::format("ferry_shape_{} ferry_shape_of_{}", view.rank, view.name));
    const auto list = [&](std::string_view member) {
      std::string all;
      for (int d = 0; d < view.rank; ++d) all += fmt::format("ferry_shape_of_{}.{}[{}], ", view.name, member, d);
      return all;
    };
    // The second pointer makes the FERRY_AT of another rank an error.
    statements_ += fmt::format(
        " const struct {{ FERRY_GLOBAL {0}* data; FERRY_GLOBAL {0}* of_rank_{1}; index_t extent[{1}], stride[{1}]; }}"
        " {2} = {{ferry_data_{2}, ferry_data_{2}, {{{3}}}, {{{4}}}}};",
        view.element, view.rank, view.name, list("extent"), list("stride"));
  }

  void add_local(const kernel_parameter& local) {
    if (target_ == backend::opencl) return parameters_.push_back(local.declaration);
    parameters_.push_back("uint32_t ferry_offset_" + local.name);
    statements_ +=
        fmt::format(" {} = ({}*)(ferry_local_memory + ferry_offset_{});", local.declaration, local.element, local.name);
  }

  std::string name_;
  backend target_;
  std::vector<std::string> parameters_;
  std::string statements_;
};

std::string gauges_for(const source_signature& signature, backend target) {
  std::string text;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    if (!signature.parameters[i].has_own_type) continue;
    const std::string reading = fmt::format("sizeof({}) % {} + 1", signature.parameters[i].element, gauge_range);
    text += target != backend::opencl
                ? fmt::format("extern \"C\" __global__ __launch_bounds__({})", reading)
                : fmt::format("__kernel __attribute__((reqd_work_group_size({}, 1, 1)))", reading);
    text += fmt::format(" void {}(int ferry_unused) {{}} ", gauge_name(signature, i));
  }
  return text;
}

std::string prelude_for(backend target, std::string name) {
  std::string text{target == backend::cuda ? prelude::cuda : target == backend::hip ? prelude::hip : prelude::opencl};
  text += prelude::common;
  if (target != backend::opencl) text += prelude::cuda_and_hip;
  for (int rank = 1; rank <= 8; ++rank)
    text += fmt::format("typedef struct {{ index_t extent[{0}], stride[{0}]; }} ferry_shape_{0};\n", rank);
  const auto ends_a_string = [](unsigned char each) { return each == '"' || each == '\\' || std::iscntrl(each) != 0; };
  std::ranges::replace_if(name, ends_a_string, '_');
  return text + fmt::format("#line 1 \"{}\"\n", name);
}

}  // namespace

std::string gauge_name(const source_signature& of, std::size_t parameter) {
  return fmt::format("ferry_gauge_{}_{}", of.name, parameter);
}

std::string translate(std::string_view text, std::string_view name, std::span<const source_signature> signatures,
                      backend target) {
  std::string result = prelude_for(target, std::string{name});
  const char* copied = text.begin();
  for (const source_signature& each : signatures) {
    result.append(copied, each.heading.begin());
    result += gauges_for(each, target) + kernel_heading{each, target}.text();
    result.append(static_cast<std::size_t>(std::ranges::count(each.heading, '\n')), '\n');
    copied = each.heading.end();
  }
  return result.append(copied, text.end());
}

}  // namespace ferry::detail
