#include "bench/harness/sampling/sampler_pool.hpp"

#include <cmath>
#include <cstdint>
#include <utility>

#include "bench/harness/sampling/grid_barrier.hpp"

namespace launchbench {
namespace {

constexpr std::size_t placements = 128;
// Streams that are made in a row are alike for about 16. Odd, so that their channels differ too.
constexpr std::size_t streams_per_placement = 17;
// Neighbouring placements are alike in other ways, so each round takes some from all over.
constexpr std::size_t placement_stride = 49;

/// Each is the golden angle round the colour wheel from the one before, so that all differ.
std::uint32_t colour_number(std::size_t number) {
  constexpr double golden_angle = 2.39996;
  constexpr double third_of_a_turn = 2.0944;
  std::uint32_t argb = 0xff;
  for (int channel = 0; channel < 3; ++channel) {
    const double angle = golden_angle * static_cast<double>(number) + third_of_a_turn * channel;
    argb = (argb << 8U) | static_cast<std::uint32_t>(150 + 100 * std::cos(angle));
  }
  return argb;
}

std::deque<sampler> set_up_apart(const klaunch::device& gpu, stream_policy streams,
                                 const phase_labels& labels) {
  const klaunch::device device = gpu.with_own_context();
  std::deque<sampler> samplers;
  samplers.emplace_back(device, labels);
  std::vector<klaunch::stream> spacers;
  while (streams == stream_policy::many_streams && samplers.size() < placements) {
    for (std::size_t i = 1; i < streams_per_placement; ++i) spacers.emplace_back(device);
    samplers.emplace_back(device, labels);
    // Left until first use, barriers would lie in the order of the visits, and a round's be alike.
    place_grid_barrier(samplers.back().site());
  }
  return samplers;
}

}  // namespace

sampler_pool::sampler_pool(klaunch::device device, std::size_t burst)
    : device_(std::move(device)), shared_(device_, labels_, burst) {}

std::vector<scheduled_case> sampler_pool::schedule_cases(const std::vector<case_id>& cases) {
  std::vector<scheduled_case> scheduled;
  scheduled.reserve(cases.size());
  std::map<std::string, std::uint32_t> colours;
  for (const case_id& which : cases) {
    const std::string& path = which.kernel->paths[which.path].name;
    const std::uint32_t colour = colours.emplace(path, colour_number(colours.size())).first->second;
    // The cases of a comparison are visited equally often, so partners meet at the same sampler.
    const auto visit = [this, which, label = labels_.domain.make_label(which.name(), colour),
                        visits = std::size_t{0}]() mutable {
      const klaunch::nvtx::range whole_case(label);
      const std::size_t number = visits++;
      return sampler_for(*which.suite, number).visit(which, number);
    };
    const auto is_interleaved = [this, which] {
      return which.suite->policy() == stream_policy::shared && shared_.is_interleaved(which);
    };
    scheduled.push_back(
        {which.name(), which.comparison(), visit, which.time_per_round, is_interleaved});
  }
  return scheduled;
}

std::vector<sample> sampler_pool::interleave(const std::vector<case_id>& cases,
                                             const std::vector<std::size_t>& places) {
  std::vector<case_id> comparison;
  comparison.reserve(places.size());
  for (const std::size_t place : places) comparison.push_back(cases[place]);
  return shared_.visit_together(comparison);
}

sampler& sampler_pool::sampler_for(const suite_entry& suite, std::size_t visit) {
  if (suite.policy() == stream_policy::shared) return shared_;
  std::deque<sampler>& samplers = apart_[suite.name];
  if (samplers.empty()) samplers = set_up_apart(device_, suite.policy(), labels_);
  sampler& next = samplers[visit * placement_stride % samplers.size()];
  // A switch of contexts makes the GPU forget the streams before: see `stream_policy`.
  const bool has_moved = std::exchange(last_apart_, &next) != &next;
  if (has_moved || suite.policy() == stream_policy::own_context) shared_.claim_gpu();
  return next;
}

}  // namespace launchbench
