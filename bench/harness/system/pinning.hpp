#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace launchbench {

/// Parses the kernel's "0-3,8" notation.
std::vector<int> parse_cpu_list(const std::string& text);

/// Of `allowed`, a core that is `near` the GPU if there is one: the `current` core, which the
/// scheduler found free, or else the last. Core 0 takes most interrupts and is the last resort.
int choose_cpu(const std::vector<int>& allowed, const std::vector<int>& near, int current);

/// The best that `try_claim` gets, so that runs on a host's several GPUs keep apart. If it gets
/// none, the best of all.
int choose_free_cpu(const std::vector<int>& allowed, const std::vector<int>& near, int current,
                    const std::function<bool(int)>& try_claim);

/// Pins the calling thread and returns its core. Call it once the context exists, or the driver's
/// own threads inherit the pin. Throws usage_error for a `wanted` core that is not allowed.
int pin_thread(std::optional<int> wanted, const std::string& gpu_pci_bus_id);

/// Gives the calling thread, and the threads and processes that it has started since, the cores
/// that it had before pin_thread. Its core is then free for other runs.
void unpin_thread() noexcept;

class unpin_guard {
 public:
  unpin_guard() = default;
  ~unpin_guard() { unpin_thread(); }
  unpin_guard(const unpin_guard&) = delete;
  unpin_guard& operator=(const unpin_guard&) = delete;
};

/// The cores that the process could use before it was pinned: those near the GPU first, and a
/// core's second hardware thread after every first one.
std::vector<int> usable_cpus(const std::string& gpu_pci_bus_id);

/// Lets the calling thread, and what it starts, run on `cpus` alone.
void confine_thread(const std::vector<int>& cpus);

}  // namespace launchbench
