#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "klaunch/bitwise.hpp"
#include "klaunch/kernel.hpp"

namespace klaunch {
template <class T>
class span;
}  // namespace klaunch

namespace klaunch::detail {

struct argument_sizes {
  const std::size_t* first;
  std::size_t count;
};

template <class Value>
void check_argument(const context& /*home*/, const Value& /*value*/) {}

template <class T>
void check_argument(const context& home, const span<T>& elements) {
  static_cast<void>(elements.checked(home));
}

[[noreturn]] void fail_narrowing(std::size_t parameter_bytes);

template <class Parameter, class Argument>
decltype(auto) convert_argument(Argument&& argument) {
  using given = std::decay_t<Argument>;
  static_assert(std::is_convertible_v<Argument&&, Parameter>,
                "klaunch: an argument does not convert to the kernel's parameter type (for a null "
                "pointer, write nullptr)");
  static_assert(is_bitwise_copyable<Parameter>,
                "klaunch: a kernel parameter must be trivially copyable (see is_bitwise_copyable)");
  static_assert(!std::is_floating_point_v<given> || !std::is_integral_v<Parameter>,
                "klaunch: a floating-point argument would lose its fraction; cast it");
  if constexpr (std::is_integral_v<given> && std::is_integral_v<Parameter> &&
                !std::is_same_v<Parameter, bool> && sizeof(Parameter) < sizeof(given)) {
    if (static_cast<given>(static_cast<Parameter>(argument)) != argument) {
      fail_narrowing(sizeof(Parameter));
    }
  }
  // An argument can be 32 KB, and the driver copies it anyway.
  if constexpr (std::is_same_v<const std::remove_reference_t<Argument>, const Parameter>) {
    return static_cast<const Parameter&>(argument);
  } else {
    return static_cast<Parameter>(std::forward<Argument>(argument));
  }
}

/// The driver reads each argument as the bytes of the declared type, so conversion comes first.
template <class... Parameters>
struct argument_packer {
  /// Calls `use` with the kernel and the array of pointers that the driver takes. A lambda that
  /// captured the typed handle would draw visibility warnings for a kernel of local types.
  template <class Use, class... Arguments>
  static auto pack(const kernel::untyped_handle& kernel, const Use& use, Arguments&&... arguments) {
    constexpr bool count_matches = sizeof...(Arguments) == sizeof...(Parameters);
    static_assert(count_matches,
                  "klaunch: the number of arguments differs from the kernel's parameters");
    if constexpr (count_matches) {
      return point_at(kernel, use,
                      convert_argument<Parameters>(std::forward<Arguments>(arguments))...);
    }
  }

 private:
  template <class Use>
  static auto point_at(const kernel::untyped_handle& kernel, const Use& use,
                       const Parameters&... values) {
    (check_argument(kernel.home(), values), ...);
    // The last entry only keeps the array from being empty.
    const void* pointers[] = {static_cast<const void*>(&values)..., nullptr};
    return use(kernel, const_cast<void**>(pointers));
  }
};

}  // namespace klaunch::detail
