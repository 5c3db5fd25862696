#pragma once

#include <functional>
#include <klaunch/klaunch.hpp>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "bench/harness/cases.hpp"
#include "bench/harness/rounds.hpp"

namespace launchbench {

/// Holds what cases need on the GPU, and takes their samples: set-up, warm-up, timed, check.
class rig {
 public:
  explicit rig(klaunch::device device);

  /// The result calls back into this rig.
  std::vector<scheduled_case> schedule_cases(const std::vector<case_id>& cases);

 private:
  using phase_change = std::function<void(const klaunch::nvtx::label&)>;

  sample visit(const case_id& which);
  sample checked_sample(const case_id& which);
  /// The sample, and the number of launches since the reset.
  std::pair<sample, std::size_t> run(const case_id& which, const phase_change& enter);
  void check_output(const case_id& which, std::size_t launches);

  // Each is made on first use, so that a failure belongs to the case that needed it.
  suite& suite_of(const case_id& which);
  workload& workload_of(const case_id& which);
  launcher& launcher_of(const case_id& which);
  experiment& experiment_of(const case_id& which);

  klaunch::device device_;
  // Chevrons and runtime calls launch into the current context.
  klaunch::context_scope current_{device_};
  klaunch::stream stream_{device_};
  launch_site site_{device_, stream_};

  klaunch::nvtx::domain ranges_{"launchbench"};
  klaunch::nvtx::label set_up_ = ranges_.make_label("set-up");
  klaunch::nvtx::label warm_up_ = ranges_.make_label("warm-up");
  klaunch::nvtx::label timed_ = ranges_.make_label("timed");
  klaunch::nvtx::label check_ = ranges_.make_label("check");

  std::map<const suite_entry*, std::unique_ptr<suite>> suites_;
  std::map<const kernel_entry*, std::unique_ptr<workload>> workloads_;
  std::map<std::pair<const suite_entry*, const path_entry*>, std::unique_ptr<launcher>> launchers_;
  std::map<const path_entry*, std::unique_ptr<experiment>> experiments_;
};

}  // namespace launchbench
