#include "bench/studies/topology.hpp"

#include "tests/support/helpers.hpp"

namespace launchbench::studies {
namespace {

TEST(topologies, have_the_edges_that_their_names_promise) {
  EXPECT_EQ(make_topology("chain", 4), (topology{{}, {0}, {1}, {2}}));
  EXPECT_EQ(make_topology("fan", 4), (topology{{}, {0}, {0}, {0}}));
  EXPECT_EQ(make_topology("fork_join", 7), (topology{{}, {0}, {0}, {0}, {0}, {1, 2, 3, 4}, {5}}));
}

}  // namespace
}  // namespace launchbench::studies
