#include "bench/harness/system/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <initializer_list>
#include <system_error>

#include "bench/harness/system/errors.hpp"

namespace launchbench {
namespace {

constexpr long never = -1;
std::atomic<long> first_signal_ms{never};

void on_signal(int number) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const long now_ms = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  long first_ms = never;
  if (first_signal_ms.compare_exchange_strong(first_ms, now_ms)) return;
  // One key press can arrive twice: from the terminal, and passed on by a parent.
  if (number == SIGINT && now_ms - first_ms >= 1000) {
    _exit(static_cast<int>(exit_status::interrupted));
  }
}

void handle(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  if (sigaction(number, &action, nullptr) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot handle signals");
  }
}

bool is_ignored(int number) {
  struct sigaction action{};
  return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) handle(number, on_signal);
  // nohup asks for the run to go on.
  if (!is_ignored(SIGHUP)) handle(SIGHUP, on_signal);
  // A reader that leaves early, as `head` does, must not cost the results file.
  handle(SIGPIPE, SIG_IGN);
}

bool interrupted() { return first_signal_ms != never; }

}  // namespace launchbench
