#pragma once

#include <vector>

#include "engine/call_list.hpp"

namespace klaunch::detail {

/// Queues one call with no graph of the engine's. The stream's context must be current.
void launch_directly(const call_list& calls, std::size_t index, cudaStream_t stream,
                     std::vector<void*>& scratch);

}  // namespace klaunch::detail
