#include "bench/harness/sampling/interleave.hpp"

#include <algorithm>
#include <numeric>

#include "bench/harness/system/clock.hpp"

namespace launchbench {
namespace {

constexpr std::size_t slice_launches = 8;
// Untimed, so that no path pays for the switch from another's function or kind of launch.
constexpr std::size_t lead_in_launches = 2;
constexpr std::size_t bursts_per_sample = 3;

double plain_mean_ns(const std::vector<sample>& slices) {
  double total_ns = 0;
  for (const sample& slice : slices) total_ns += slice.real_ns;
  return total_ns / static_cast<double>(slices.size());
}

}  // namespace

interleaved interleave(const std::vector<launcher*>& paths, const launch_site& site,
                       std::mt19937& order) {
  const std::size_t turns = bursts_per_sample * site.burst / slice_launches;
  std::vector<std::vector<sample>> slices(paths.size());
  for (auto& of_path : slices) of_path.reserve(turns);
  std::vector<std::size_t> places(paths.size());
  std::iota(places.begin(), places.end(), 0);

  std::size_t sent = 0;
  std::size_t drained = 0;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    std::shuffle(places.begin(), places.end(), order);
    for (const std::size_t place : places) {
      if (sent - drained + lead_in_launches + slice_launches > site.burst) {
        site.stream.synchronize();
        drained = sent;
      }
      launcher& path = *paths[place];
      path.enqueue(sent, lead_in_launches);
      sent += lead_in_launches;
      const double held_ns = nanoseconds_for([&] { path.enqueue(sent, slice_launches); });
      sent += slice_launches;
      slices[place].push_back(per_kernel(held_ns, held_ns, slice_launches));
    }
  }
  for (launcher* path : paths) path->wait(site.stream);
  return {samples_of_slices(slices), sent};
}

std::vector<sample> samples_of_slices(const std::vector<std::vector<sample>>& slices_by_path) {
  std::vector<sample> samples;
  std::vector<double> plain_over_trimmed;
  for (const auto& slices : slices_by_path) {
    sample& taken = samples.emplace_back(trimmed_mean_of(slices));
    const double plain_ns = taken.figures["plain_mean_ns"] = plain_mean_ns(slices);
    plain_over_trimmed.push_back(taken.real_ns > 0 ? plain_ns / taken.real_ns : 1);
  }
  const double typical = quantile(plain_over_trimmed, 0.5);
  for (sample& taken : samples) taken.host_ns = taken.real_ns *= typical;
  return samples;
}

}  // namespace launchbench
