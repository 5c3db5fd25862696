#pragma once

#include <string>
#include <vector>

#include "bench/harness/cases/axes.hpp"
#include "bench/harness/cases/experiment.hpp"
#include "bench/studies/count_graph.cuh"

namespace launchbench::studies {

/// One step of a chain in which some nodes have new arguments: change them, launch, and wait.
class graph_update final : public experiment {
 public:
  static std::vector<std::string> paths() {
    return {"chevron", "driver", "graph_patched", "graph_updated", "graph_rebuilt"};
  }

  graph_update(const launch_site& site, const point& at, std::string path)
      : stream_(site.stream),
        path_(std::move(path)),
        chain_(site.device, make_topology("chain", at.value("nodes", 1))),
        description_(chain_.build()),
        executable_(description_.instantiate()) {
    // A graph that is patched before it is uploaded runs slower for good.
    executable_.upload(stream_);
    const cadence pace{1, at.value("changed", 0)};
    for (std::size_t i = 0; i < chain_.nodes.size(); ++i) {
      if (pace.changes(i)) changing_.push_back(i);
    }
  }

  sample take() override {
    chain_.output.reset(stream_);
    step();
    const sample taken = step();
    chain_.output.check(stream_, 2 * chain_.nodes.size());
    return taken;
  }

 private:
  sample step() {
    // Never a value twice running, so that a change which was lost shows.
    for (const std::size_t i : changing_) chain_.amounts[i] = chain_.amounts[i] % 1000 + 1;
    chain_.expect_a_run();
    const auto start = host_clock::now();
    send();
    const auto queued = host_clock::now();
    stream_.synchronize();
    return per_kernel(nanoseconds_between(start, host_clock::now()),
                      nanoseconds_between(start, queued), chain_.nodes.size());
  }

  void send() {
    counters& output = chain_.output;
    if (path_ == "graph_patched") {
      for (const std::size_t i : changing_) {
        executable_.set_kernel(chain_.nodes[i], output.shape, output.kernel, output.at(i),
                               chain_.amounts[i]);
      }
    } else if (path_ == "graph_updated") {
      executable_.update(chain_.capture(stream_));
    } else if (path_ == "graph_rebuilt") {
      executable_ = chain_.capture(stream_).instantiate();
    } else {
      output.launch_by(path_, [&](const auto& launch) {
        for (std::size_t i = 0; i < output.size(); ++i) launch(stream_, i, chain_.amounts[i]);
      });
      return;
    }
    executable_.launch(stream_);
  }

  const klaunch::stream& stream_;
  std::string path_;
  count_graph chain_;
  klaunch::graph description_;
  klaunch::executable_graph executable_;
  std::vector<std::size_t> changing_;
};

}  // namespace launchbench::studies
