// What a path is: see docs/architecture.md for how to add one.
#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace launchbench {

/// Far below the depth at which the launch queue blocks the host, about 1000.
inline constexpr std::size_t burst_kernels = 128;

/// Where a case runs. One device and one stream serve all cases, so that they differ only in path.
struct launch_site {
  const klaunch::device& device;
  const klaunch::stream& stream;
  /// Fewer for a user's kernel that is long, or a callable that makes many launches.
  std::size_t burst = burst_kernels;
};

/// What a suite sends, and so which paths it runs.
enum class traffic { bursts, steps };

/// How a suite sends launches. A path for bursts is given only the batch.
struct cadence {
  /// The fewest kernels sent at once: the size of a graph, the length of a step.
  std::size_t batch;
  /// How many of a step's kernels have other arguments than when its shape last ran.
  std::size_t changed_percent = 0;
  /// Steps take turns among this many sequences of functions. With 0, none recurs.
  std::size_t shapes = 1;
  /// What changed_percent is a share of. With `batch`, it is an exact count.
  std::size_t out_of = 100;
  /// A step's kernels take turns among this many parallel chains.
  std::size_t branches = 1;
  /// The steps in a row that have one drawn shape.
  std::size_t life = 1;

  /// Whether each shape's functions are drawn at random. A few shapes differ in a few kernels only.
  [[nodiscard]] bool draws_functions() const { return shapes == 0 || shapes > 16; }
  /// How many of a step's first `kernels` change: spread evenly, and rounded up.
  [[nodiscard]] std::size_t changing_among(std::size_t kernels) const {
    return (kernels * changed_percent + out_of - 1) / out_of;
  }
  [[nodiscard]] bool changes(std::size_t kernel) const {
    return changing_among(kernel + 1) != changing_among(kernel);
  }
};

/// One path, bound to one kernel. The virtual call is made once per burst, never per launch.
class launcher {
 public:
  static constexpr traffic sends = traffic::bursts;

  launcher() = default;
  virtual ~launcher() = default;
  launcher(const launcher&) = delete;
  launcher& operator=(const launcher&) = delete;

  /// Queues launches number `first` to `first + count - 1`. Both are multiples of the batch that
  /// the path was built with.
  virtual void enqueue(std::size_t first, std::size_t count) = 0;

  // The rest is for paths that keep state on the GPU, or that go round the stream.

  /// Untimed, before launch number 0.
  virtual void begin() {}
  /// Returns once every queued launch has finished.
  virtual void wait(const klaunch::stream& stream) { stream.synchronize(); }
  /// Untimed, after the last launch or an error. The stream must then be able to drain.
  virtual void end() noexcept {}
  /// Whether launches wait for earlier work on the stream, and later work for them.
  [[nodiscard]] virtual bool is_stream_ordered() const { return true; }
  /// Whether it makes one call a launch and keeps no state, and so can share a burst with others.
  [[nodiscard]] virtual bool can_be_interleaved() const { return false; }
};

namespace detail {

template <class Signature>
struct parameters;
template <class... Parameters>
struct parameters<void(Parameters...)> {
  using tuple = std::tuple<Parameters...>;
};

}  // namespace detail

template <class Kernel>
using signature_of = std::remove_pointer_t<decltype(Kernel::entry())>;
template <class Kernel>
using handle_of = klaunch::kernel::handle<signature_of<Kernel>>;

/// The arguments of a kernel's launches: launch i takes entry i modulo the period.
template <class Kernel>
class argument_cycle {
 public:
  using entries = decltype(std::declval<Kernel&>().arguments());
  static constexpr std::size_t period = std::tuple_size_v<entries>;

  explicit argument_cycle(Kernel& kernel) : entries_(kernel.arguments()) {
    static_assert(std::is_same_v<typename entries::value_type,
                                 typename detail::parameters<signature_of<Kernel>>::tuple>,
                  "arguments() must give the entry's own parameter types: raw paths pass bytes");
  }

  /// Calls `launch(arguments...)` for each launch. This is the timed loop of most paths.
  template <class Launch>
  void for_each(std::size_t first, std::size_t count, const Launch& launch) {
    for (std::size_t i = first; i != first + count; ++i) std::apply(launch, entries_[i % period]);
  }

 private:
  entries entries_;
};

/// Whether the kernel can run on several branches of a step at once.
template <class Kernel, class = void>
inline constexpr bool has_branches = false;
template <class Kernel>
inline constexpr bool has_branches<Kernel, std::void_t<decltype(&Kernel::on_branch)>> = true;

/// What a path needs of a kernel. A kernel that lacks it is skipped with the reason.
namespace needs {

struct entry {
  template <class Kernel>
  static constexpr bool met_by = true;
  static constexpr const char* reason = "";
};

struct image {
  template <class Kernel, class = void>
  struct named : std::false_type {};
  template <class Kernel>
  struct named<Kernel, std::void_t<decltype(Kernel::symbol)>> : std::true_type {};

  template <class Kernel>
  static constexpr bool met_by = named<Kernel>::value;
  static constexpr const char* reason = "the kernel is not in the fatbin";
};

struct body {
  template <class Kernel, class = void>
  struct offered : std::false_type {};
  template <class Kernel>
  struct offered<Kernel, std::void_t<decltype(&Kernel::body)>> : std::true_type {};

  template <class Kernel>
  static constexpr bool met_by = offered<Kernel>::value;
  static constexpr const char* reason = "the kernel offers only a finished entry, and no body";
};

struct alternates {
  template <class Kernel, class = void>
  struct offered : std::false_type {};
  template <class Kernel>
  struct offered<Kernel, std::void_t<decltype(&Kernel::alternates)>> : body::offered<Kernel> {};

  template <class Kernel>
  static constexpr bool met_by = offered<Kernel>::value;
  static constexpr const char* reason = "the kernel offers no arguments to alternate between";
};

}  // namespace needs
}  // namespace launchbench
