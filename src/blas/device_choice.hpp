#pragma once

#include <functional>
#include <vector>

#include <ferry/blas/options.hpp>

namespace ferry::blas::detail {

/// The devices that the options ask for, else the flow's accelerators that can do the work, else the host.
/// `require` throws, with the reason, if an accelerator cannot. So does this, for one that was asked for.
std::vector<device> choose_devices(const flow& flow, const options& given,
                                   const std::function<void(const device&)>& require);

[[noreturn]] void throw_no_blas(backend kind);

}  // namespace ferry::blas::detail
