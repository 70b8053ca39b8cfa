#include "blas/device_choice.hpp"

#include "core/fail.hpp"

namespace ferry::blas::detail {
namespace {

using ferry::detail::fail;

std::vector<device> devices_in(const flow& flow, const place& where) {
  if (!where.devices().empty()) return where.devices();
  if (where.allows(host())) return {host()};
  std::vector<device> allowed = flow.devices();
  std::erase_if(allowed, [&](const device& each) { return !where.allows(each); });
  if (allowed.empty()) fail("tiles cannot be placed on {}: this flow uses none", where.describe());
  return allowed;
}

}  // namespace

std::vector<device> choose_devices(const flow& flow, const options& given,
                                   const std::function<void(const device&)>& require) {
  if (given.tile < 0) fail("a tile cannot have {} rows", given.tile);
  std::vector<device> chosen;
  for (const device& each : given.on ? devices_in(flow, *given.on) : flow.devices()) {
    try {
      if (each.lost()) fail<device_fault>("{} is lost", each.name());
      if (each != host()) require(each);
      chosen.push_back(each);
    } catch (const error&) {
      if (given.on) throw;
    }
  }
  if (chosen.empty()) chosen.push_back(host());
  return chosen;
}

void throw_no_blas(backend kind) {
  fail("Ferry has no BLAS for {}; choose other devices or the host", to_string(kind));
}

}  // namespace ferry::blas::detail
