#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <ferry/array/parallel_for.hpp>
#include <ferry/array/reducers.hpp>
#include <ferry/device/copy.hpp>
#include <ferry/flow/access.hpp>
#include <ferry/flow/task_body.hpp>

namespace ferry {

/// What a reduction does with the value that its slice had.
enum class old_value : std::uint8_t { folded, replaced };
inline constexpr old_value replacing = old_value::replaced;

namespace detail {

/// The steps before and after a body that reduces.
struct reduction : element_details {
  reduction(const element_details& elements, backend kernels) : element_details(elements), compiled_for(kernels) {}

  virtual void set_to_identity(queue& on, const binding& part) const = 0;
  virtual void fold(queue& on, const binding& into, const binding& part, old_value old) const = 0;

  backend compiled_for;
};

template <class T, int N, class Reducer>
struct reducing_access : typed_access<T, N> {
  Reducer reducer;
};

template <class T, int N, class Reducer>
struct argument_traits<reducing_access<T, N, Reducer>> : argument_traits<typed_access<T, N>> {};

template <class T, int N, class Reducer>
struct fold_kernel {
  template <class... Index>
  FERRY_KERNEL void operator()(Index... at) const {
    into(at...) = combine(into(at...), part(at...));
  }

  view<T, N> into, part;
  Reducer combine;
};

inline namespace FERRY_DETAIL_COMPILER {

template <class T, int N, class Reducer>
class typed_reduction final : public reduction {
 public:
  explicit typed_reduction(const Reducer& combine)
      : reduction({sizeof(T), alignof(T), N}, this_compiler::target), combine_(combine) {}

  void set_to_identity(queue& on, const binding& part) const override {
    ferry::fill(on, part.as_view<T, N>(), identity_of<T>(combine_));
  }

  void fold(queue& on, const binding& into, const binding& part, old_value old) const override {
    const fold_kernel<T, N, Reducer> kernel{into.as_view<T, N>(), part.as_view<T, N>(), combine_};
    if (old == old_value::replaced) return ferry::copy(on, kernel.into, kernel.part);
    parallel_for(on, "fold", kernel.into.bounds(), kernel);
  }

 private:
  Reducer combine_;
};

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace detail

inline namespace FERRY_DETAIL_COMPILER {

/// The task gets a private part, of the slice's shape, that starts at the reducer's identity. Such tasks run side by
/// side, and their parts are folded into the slice in submission order. With `replacing`, the old value is left out.
template <class T, int N, class Reducer>
[[nodiscard]] detail::reducing_access<T, N, Reducer> reduces(data<T, N> slice, const Reducer& combine,
                                                             old_value old = old_value::folded) {
  detail::typed_access<T, N> access = detail::writing_access<detail::access_mode::reduce>(std::move(slice));
  if (old == old_value::replaced) access.mode = detail::access_mode::reduce_anew;
  access.details = std::make_shared<detail::typed_reduction<T, N, Reducer>>(combine);
  return {std::move(access), combine};
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry
