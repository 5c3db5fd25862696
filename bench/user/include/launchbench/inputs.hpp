// The buffers of a registered kernel. launchbench allocates them, and refills them for each sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace launchbench {
namespace user {

struct buffer_plan {
  std::size_t count;
  std::size_t element_bytes;
  /// Writes every element. `seed` differs between a kernel's buffers.
  std::function<void(void* host, std::uint64_t seed)> fill;
  /// For comparing within a tolerance. Null for elements that are not numbers.
  double (*as_number)(const void* element);
};

/// In [0, 1), and the same on every machine.
double uniform(std::uint64_t seed, std::size_t index);

/// Half-precision types convert only to and from float.
template <class T>
using nearest_builtin = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

template <class T>
double as_number(const void* element) {
  T value;
  std::memcpy(static_cast<void*>(&value), element, sizeof value);
  return static_cast<double>(static_cast<nearest_builtin<T>>(value));
}

}  // namespace user

/// Stands for a `T*` among a kernel's arguments. Copies name the same buffer.
template <class T>
class input {
 public:
  /// `element(index, seed)` gives each value.
  template <class Element>
  input(std::size_t count, Element element) {
    const auto fill = [count, element = std::move(element)](void* host, std::uint64_t seed) {
      for (std::size_t i = 0; i < count; ++i) static_cast<T*>(host)[i] = element(i, seed);
    };
    user::buffer_plan plan{count, sizeof(T), fill, nullptr};
    if constexpr (std::is_convertible_v<T, float>) plan.as_number = user::as_number<T>;
    plan_ = std::make_shared<const user::buffer_plan>(std::move(plan));
  }

  [[nodiscard]] const std::shared_ptr<const user::buffer_plan>& plan() const { return plan_; }

 private:
  std::shared_ptr<const user::buffer_plan> plan_;
};

template <class T>
input<T> filled(std::size_t count, T value = T{}) {
  return {count, [value](std::size_t, std::uint64_t) { return value; }};
}

/// 0, 1, 2 ...
template <class T>
input<T> indices(std::size_t count) {
  return {count, [](std::size_t i, std::uint64_t) {
            return static_cast<T>(static_cast<user::nearest_builtin<T>>(i));
          }};
}

/// From 0 to 1, or for whole numbers from 0 to 99. Every run gets the same.
template <class T>
input<T> random_values(std::size_t count) {
  return {count, [](std::size_t i, std::uint64_t seed) {
            const double value = user::uniform(seed, i) * (std::is_integral_v<T> ? 100 : 1);
            return static_cast<T>(static_cast<user::nearest_builtin<T>>(value));
          }};
}

template <class T>
input<T> copy_of(std::vector<T> values) {
  const std::size_t count = values.size();
  return {count, [values = std::move(values)](std::size_t i, std::uint64_t) { return values[i]; }};
}

/// What a check sees: the buffers before and after one launch.
class outputs {
 public:
  using reader = std::function<void(const user::buffer_plan&, bool is_after, void* host)>;
  explicit outputs(reader read) : read_(std::move(read)) {}

  template <class T>
  [[nodiscard]] std::vector<T> before(const input<T>& buffer) const {
    return values_of(buffer, false);
  }
  template <class T>
  [[nodiscard]] std::vector<T> after(const input<T>& buffer) const {
    return values_of(buffer, true);
  }

 private:
  template <class T>
  [[nodiscard]] std::vector<T> values_of(const input<T>& buffer, bool is_after) const {
    std::vector<T> values(buffer.plan()->count);
    read_(*buffer.plan(), is_after, values.data());
    return values;
  }

  reader read_;
};

}  // namespace launchbench
