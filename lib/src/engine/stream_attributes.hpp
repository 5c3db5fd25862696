// The attributes that a launch takes from its stream, and that a graph's node does not. Priority is
// not among them: a graph runs at that of the stream that it is launched into.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <vector>

#include "klaunch/context.hpp"

namespace klaunch::detail {

struct stream_attribute {
  using bytes = std::array<std::uint64_t, 4>;

  void set_on(CUgraphNode node) const;
  [[nodiscard]] std::uint64_t hash() const;

  CUlaunchAttributeID id;
  bytes value;
};

/// Reads those that this driver and GPU have.
class attribute_reader {
 public:
  explicit attribute_reader(const context& home);

  /// Appends the attributes that differ from a new stream's.
  void read(CUstream stream, std::vector<stream_attribute>& changed);
  void read(CUgraphNode kernel_node, std::vector<stream_attribute>& changed);

 private:
  struct kind {
    stream_attribute usual;
    std::size_t size;
  };

  template <class Entry, class Handle>
  void read_with(const Entry& get, Handle handle, std::vector<stream_attribute>& changed);

  std::vector<kind> kinds_;
};

}  // namespace klaunch::detail
