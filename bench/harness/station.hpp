#pragma once

#include <functional>
#include <klaunch/klaunch.hpp>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "bench/harness/cases.hpp"
#include "bench/harness/gate.hpp"

namespace launchbench {

/// The NVTX ranges of a sample.
struct phase_labels {
  klaunch::nvtx::domain domain{"launchbench"};
  klaunch::nvtx::label set_up = domain.make_label("set-up");
  klaunch::nvtx::label warm_up = domain.make_label("warm-up");
  klaunch::nvtx::label timed = domain.make_label("timed");
  klaunch::nvtx::label check = domain.make_label("check");
};

/// One stream, with what cases need on it. It takes their samples: set-up, warm-up, timed, check.
class station {
 public:
  station(klaunch::device device, const phase_labels& labels)
      : device_(std::move(device)), labels_(labels) {}
  station(const station&) = delete;
  station& operator=(const station&) = delete;

  /// Throws as scheduled_case::visit does.
  sample visit(const case_id& which);

  /// Runs a kernel, so that the GPU switches to this station's context.
  void claim_gpu();

 private:
  using phase_change = std::function<void(const klaunch::nvtx::label&)>;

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
  const phase_labels& labels_;
  klaunch::stream stream_{device_};
  launch_site site_{device_, stream_};
  std::optional<gate> claim_;

  std::map<const suite_entry*, std::unique_ptr<suite>> suites_;
  std::map<const kernel_entry*, std::unique_ptr<workload>> workloads_;
  std::map<std::pair<const suite_entry*, const path_entry*>, std::unique_ptr<launcher>> launchers_;
  std::map<const path_entry*, std::unique_ptr<experiment>> experiments_;
};

}  // namespace launchbench
