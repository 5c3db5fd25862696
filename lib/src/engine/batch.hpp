#pragma once

#include <cstddef>
#include <vector>

#include "engine/call_list.hpp"
#include "engine/call_order.hpp"
#include "engine/signature.hpp"
#include "engine/stream_attributes.hpp"

namespace klaunch::detail {

/// What the engine sends: calls, and the order that they must keep. Branch 0 is the stream that it
/// is sent to. It keeps its memory when it is cleared.
class batch {
 public:
  /// Any call but a launch.
  void add(std::size_t branch, const recorded_call& next);
  void add_kernel(std::size_t branch, const kernel::untyped_handle& kernel,
                  const launch_config& config, bool cooperative, void** arguments,
                  argument_sizes sizes);
  [[nodiscard]] call_order::mark record(std::size_t branch) { return order_.record(branch); }
  void wait(std::size_t branch, call_order::mark done) { order_.wait(branch, done); }
  /// Once, after the last call.
  void take_attributes_of(CUstream stream, attribute_reader& reader);
  /// Becomes some of `whole`'s launches, one after another, with plain edges.
  void assign_chain(const batch& whole, span<const std::size_t> launches);
  void clear() noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return calls_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] const call_list& calls() const noexcept { return calls_; }
  [[nodiscard]] const call_order& order() const noexcept { return order_; }
  /// Those of its stream, for every kernel. No patch can change them.
  [[nodiscard]] const std::vector<stream_attribute>& attributes() const noexcept {
    return attributes_;
  }

  /// Its kinds of calls, their order, and their functions.
  [[nodiscard]] const signature& shape() const noexcept { return shape_; }
  /// The same, less the functions of the launches for which `takes_any_function` is set.
  void write_outline(const std::vector<bool>& takes_any_function, signature& outline) const;

 private:
  void place_last_call(std::size_t branch);
  void describe_call(std::size_t index, bool with_function, signature& into) const;
  void describe_attributes(signature& into) const;

  call_list calls_;
  call_order order_;
  std::vector<stream_attribute> attributes_;
  signature shape_;
};

}  // namespace klaunch::detail
