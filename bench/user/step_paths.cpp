#include <array>
#include <klaunch/detail/driver.hpp>

#include "bench/user/paths.hpp"
#include "bench/user/raw_calls.hpp"
#include "bench/user/senders.hpp"

namespace launchbench::user {
namespace {

/// In every other step, the kernels that change take the second set of buffers.
class step_loop : public launcher {
 public:
  step_loop(bound_subject& bound, const launch_site& site, const cadence& pace)
      : bound_(bound),
        stream_(site.stream),
        pace_(pace),
        sets_{bound.arguments(),
              pace.changed_percent == 0 ? bound.arguments() : bound.other_arguments()} {
    for (std::size_t i = 0; i < pace.batch; ++i) changes_.push_back(pace.changes(i) ? 1 : 0);
  }

  void enqueue(std::size_t first, std::size_t count) final {
    for (std::size_t sent = first; sent != first + count; sent += pace_.batch) {
      const std::size_t turn = sent / pace_.batch % 2;
      send(turn);
      bound_.launches_on_other += turn * pace_.changing_among(pace_.batch);
    }
  }
  void wait(const klaunch::stream& stream) override { finish_launches(stream); }

 protected:
  /// Kernel i takes sets_[turn * changes_[i]].
  virtual void send(std::size_t turn) = 0;

  bound_subject& bound_;
  cudaStream_t stream_;
  cadence pace_;
  std::array<void**, 2> sets_;
  std::vector<std::size_t> changes_;
};

class direct_steps final : public step_loop {
 public:
  direct_steps(bound_subject& bound, const launch_site& site, const cadence& pace,
               const sender_maker& make)
      : step_loop(bound, site, pace),
        senders_{make(bound, site, sets_[0]), make(bound, site, sets_[1])} {}

 private:
  void send(std::size_t turn) override {
    for (const std::size_t changes : changes_)
      senders_[turn * changes](stream_, sets_[turn * changes], 1);
  }

  std::array<sender, 2> senders_;
};

klaunch::launch_config shape_in_graph(const bound_subject& bound, const launch_site& site,
                                      bool is_dependent) {
  if (!is_dependent) return bound.work.shape;
  klaunch::require(klaunch::features::programmatic_edges, site.device);
  return dependent_shape(bound);
}

/// The floor for replay, as paths::patched_path is.
class patched_steps final : public step_loop {
 public:
  patched_steps(bound_subject& bound, const launch_site& site, const cadence& pace,
                bool is_dependent)
      : step_loop(bound, site, pace), graph_(site.device), executable_(build(site, is_dependent)) {
    executable_.upload(stream_);
  }

 private:
  klaunch::executable_graph build(const launch_site& site, bool is_dependent) {
    if (!bound_.kernel) {
      if (pace_.changed_percent != 0) throw skip("a callable's nodes cannot be set one by one");
      capture_once(bound_.plain(), sets_[0], site);
      graph_ = klaunch::graph::capture(site.device, stream_,
                                       [&] { bound_.plain()(stream_, sets_[0], pace_.batch); });
      return graph_.instantiate();
    }
    shape_ = shape_in_graph(bound_, site, is_dependent);
    klaunch::graph::after previous;
    for (const std::size_t changes : changes_) {
      previous = {graph_.add_packed(previous, shape_, *bound_.kernel, sets_[0],
                                    bound_.work.is_cooperative)};
      if (changes != 0) changing_.push_back(previous.front());
    }
    function_ = bound_.kernel->function();
    return graph_.instantiate();
  }

  void send(std::size_t turn) override {
    const CUDA_KERNEL_NODE_PARAMS_v1 values{
        function_,      shape_.grid.x,  shape_.grid.y,       shape_.grid.z, shape_.block.x,
        shape_.block.y, shape_.block.z, shape_.shared_bytes, sets_[turn],   nullptr};
    for (CUgraphNode node : changing_)
      cuda_.graph_exec_set_kernel_node(executable_.handle(), node, &values);
    cuda_.graph_launch(executable_.handle(), stream_);
  }

  const klaunch::detail::driver_table& cuda_ = klaunch::detail::driver();
  klaunch::launch_config shape_;
  CUfunction function_ = nullptr;
  std::vector<CUgraphNode> changing_;
  klaunch::graph graph_;
  klaunch::executable_graph executable_;
};

class replayed_steps final : public step_loop {
 public:
  replayed_steps(bound_subject& bound, const launch_site& site, const cadence& pace,
                 bool is_dependent)
      : step_loop(bound, site, pace),
        shape_(shape_in_graph(bound, site, is_dependent)),
        plain_(bound.plain()),
        replay_(site.stream) {
    if (!bound.kernel) capture_once(plain_, sets_[0], site);
    for (const argument& each : bound.work.arguments)
      sizes_.push_back(each.buffer ? sizeof(void*) : each.bytes.size());
  }

 private:
  void send(std::size_t turn) override {
    replay_([&](klaunch::queue& queue) {
      if (!bound_.kernel) {
        queue.call([&](cudaStream_t into) {
          for (const std::size_t changes : changes_) plain_(into, sets_[turn * changes], 1);
        });
        return;
      }
      for (const std::size_t changes : changes_) {
        klaunch::detail::queue_access::launch_packed(queue, bound_.work.is_cooperative, shape_,
                                                     *bound_.kernel, sets_[turn * changes],
                                                     {sizes_.data(), sizes_.size()});
      }
    });
  }

  klaunch::launch_config shape_;
  sender plain_;
  std::vector<std::size_t> sizes_;
  klaunch::replay replay_;
};

template <class Steps, class Setting>
path_entry in_steps(const std::string& name, Setting setting) {
  return {name, traffic::steps,
          [setting](workload& memory, const launch_site& site, const cadence& pace) {
            return std::make_unique<Steps>(static_cast<bound_subject&>(memory), site, pace,
                                           setting);
          }};
}

}  // namespace

std::vector<path_entry> step_paths(const subject& work) {
  std::vector<path_entry> all;
  if (work.linked != nullptr) all.push_back(in_steps<direct_steps>("chevron", senders::chevron));
  if (!work.bind)
    all.push_back(in_steps<direct_steps>(work.callables.front().name, senders::plain));
  all.push_back(in_steps<direct_steps>("driver", senders::driver));
  all.push_back(in_steps<patched_steps>("graph_patched", false));
  if (work.bind) all.push_back(in_steps<patched_steps>("graph_patched_pdl", true));
  all.push_back(in_steps<replayed_steps>("replay", false));
  if (work.bind) all.push_back(in_steps<replayed_steps>("replay_pdl", true));
  return all;
}

}  // namespace launchbench::user
