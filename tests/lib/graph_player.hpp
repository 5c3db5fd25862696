// Plays a graph_script through a replay, and on streams and events.
#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>

namespace testing_support {

/// Fails the test where the two differ by a bit. Returns the replay's counters.
klaunch::replay_counters expect_replay_to_match_streams(unsigned seed, std::size_t steps,
                                                        const klaunch::replay_options& options);

}  // namespace testing_support
