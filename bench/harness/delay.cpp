#include "bench/harness/delay.hpp"

#include <algorithm>
#include <functional>
#include <regex>
#include <utility>
#include <vector>

namespace launchbench {
namespace {

/// `send(inner, first, count)` takes the place of the inner path's enqueue.
template <class Send>
class wrapped_path final : public launcher {
 public:
  wrapped_path(std::unique_ptr<launcher> inner, Send send)
      : inner_(std::move(inner)), send_(std::move(send)) {}

  void enqueue(std::size_t first, std::size_t count) override { send_(*inner_, first, count); }
  void begin() override { inner_->begin(); }
  void wait(const klaunch::stream& stream) override { inner_->wait(stream); }
  void end() noexcept override { inner_->end(); }
  [[nodiscard]] bool is_stream_ordered() const override { return inner_->is_stream_ordered(); }

 private:
  std::unique_ptr<launcher> inner_;
  Send send_;
};

template <class Send>
path_entry wrap(const path_entry& path, const Send& send) {
  return {path.name, path.sends,
          [inner = path.make, send](workload& memory, const launch_site& site, const cadence& pace) {
            return std::make_unique<wrapped_path<Send>>(inner(memory, site, pace), send);
          }};
}

template <class Work>
double cost_ns(const Work& work) {
  constexpr int repeats = 200;
  std::vector<double> costs(51);
  for (double& cost : costs) {
    cost = nanoseconds_for([&] {
      for (int i = 0; i < repeats; ++i) work();
    });
  }
  return quantile(costs, 0.5) / repeats;
}

}  // namespace

double clock_reading_ns() { return cost_ns([] { static_cast<void>(host_clock::now()); }); }

host_delay::host_delay(double nanoseconds) : between_readings_ns_(nanoseconds) {
  // Part of its cost lies before the first reading and after the last.
  for (int pass = 0; pass < 2; ++pass) between_readings_ns_ -= cost_ns(std::ref(*this)) - nanoseconds;
}

void host_delay::operator()() {
  // A delay that was interrupted must not cancel those after it.
  owed_ns_ = std::max(owed_ns_, -between_readings_ns_) + between_readings_ns_;
  const auto start = host_clock::now();
  double passed_ns = 0;
  while (passed_ns < owed_ns_) passed_ns = nanoseconds_between(start, host_clock::now());
  owed_ns_ -= passed_ns;
}

slowdown parse_slowdown(const std::string& text) {
  static const std::regex form(R"((\w{1,64})=([0-9]{1,3}(\.[0-9]{1,6})?)%?)");
  std::smatch parts;
  if (text.size() > 80 || !std::regex_match(text, parts, form)) {
    throw usage_error("--slow takes path=percent, with a percentage under 1000, not '" + text + "'");
  }
  return {parts[1], std::stod(parts[2])};
}

path_entry slowed_by(const path_entry& path, double percent) {
  return wrap(path, [percent](launcher& inner, std::size_t first, std::size_t count) {
    const double held_ns = nanoseconds_for([&] { inner.enqueue(first, count); });
    spin_for(std::chrono::duration<double, std::nano>(held_ns * percent / 100));
  });
}

path_entry delayed_by(const path_entry& path, double nanoseconds) {
  return wrap(path, [delay = host_delay(nanoseconds)](launcher& inner, std::size_t first,
                                                      std::size_t count) mutable {
    for (std::size_t launch = first; launch != first + count; ++launch) {
      inner.enqueue(launch, 1);
      delay();
    }
  });
}

}  // namespace launchbench
