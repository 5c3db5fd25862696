#include "klaunch/replay.hpp"

#include "klaunch/detail/driver.hpp"
#include "klaunch/device.hpp"
#include "partition.hpp"
#include "replay/recorder.hpp"
#include "replay/step_sender.hpp"

namespace klaunch {
namespace {

context home_of(const stream_ref& stream) {
  if (const context* known = stream.known_home()) {
    detail::require_usable(*known);
    return *known;
  }
  device::count();
  const context its = detail::context_of(stream.handle());
  // What the runtime would choose.
  if (its.handle() == nullptr) return detail::until_reset(device::get(0));
  return detail::until_reset(its);
}

}  // namespace

class replay::state {
 public:
  state(stream_ref stream, const replay_options& options)
      : target(std::move(stream)),
        home(home_of(target)),
        sender(home, target.handle(), options),
        recorder(home, target.handle(), options.check_stream_use, sender) {}

  stream_ref target;
  context home;
  detail::step_sender sender;
  detail::recorder recorder;
};

replay::replay(const stream& target, const replay_options& options)
    : replay(stream_ref(static_cast<const stream&&>(target)), options) {}

replay::replay(stream_ref target, const replay_options& options)
    : state_(std::make_unique<state>(std::move(target), options)) {}

replay::~replay() = default;
replay::replay(replay&&) noexcept = default;
replay& replay::operator=(replay&&) noexcept = default;

replay::state& replay::own_state() const {
  if (!state_) detail::fail_as_moved_from();
  return *state_;
}

const replay_counters& replay::counters() const noexcept {
  static const replay_counters none;
  return state_ ? state_->sender.counters() : none;
}

const std::string& replay::last_refusal() const noexcept {
  static const std::string none;
  return state_ ? state_->sender.graphs().last_refusal() : none;
}

void replay::clear() {
  own_state().recorder.forget_kernels();
  state_->sender.graphs().clear();
}

replay::open_step::open_step(replay& owner)
    : recorder(owner.own_state().recorder), number(recorder.begin()) {}
replay::open_step::~open_step() { recorder.end(); }

void replay::submit() {
  state& own = own_state();
  own.recorder.finish(own.target);
}

}  // namespace klaunch
