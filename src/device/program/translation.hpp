#pragma once

#include <span>
#include <string>
#include <string_view>

#include <ferry/device/device.hpp>

#include "device/program/signature.hpp"

namespace ferry::detail {

/// Portable text as CUDA or HIP C++, or OpenCL C: the prelude, and then the text with new headings on its kernels.
/// Lines keep their numbers. The signatures are those of `text`.
///
/// A view becomes a pointer, and a struct of its extents and strides. For OpenCL each pointer becomes a buffer and a
/// 64-bit offset in bytes. For CUDA and HIP, local memory becomes a 32-bit offset into the dynamic shared memory.
std::string translate(std::string_view text, std::string_view name, std::span<const source_signature> signatures,
                      backend target);

/// Drivers do not all tell the size of a type, but they do tell the largest group of a kernel. So each parameter with a
/// type of the text's own gets an empty kernel, a gauge, whose largest group is the gauge_reading of that size.
std::string gauge_name(const source_signature& of, std::size_t parameter);

inline constexpr std::size_t gauge_range = 256;
constexpr std::size_t gauge_reading(std::size_t size) { return size % gauge_range + 1; }

}  // namespace ferry::detail
