#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>

#include "engine/stream_attributes.hpp"

namespace klaunch::detail {

/// A hash of what no patch may change in captured work: its kinds of nodes, its functions and their
/// attributes. The driver cannot be left to refuse those, for it ignores a new cluster size.
/// None for an empty graph. Throws if the work copies pageable memory.
std::optional<std::uint64_t> shape_of_captured(CUgraph work, attribute_reader& attributes);

}  // namespace klaunch::detail
