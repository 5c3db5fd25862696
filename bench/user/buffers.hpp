#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>
#include <string>
#include <vector>

#include "launchbench/subject.hpp"

namespace launchbench::user {

struct planned_buffer {
  const buffer_plan* plan;
  /// The first argument that names it, from 1.
  std::size_t argument;

  [[nodiscard]] std::size_t bytes() const { return plan->count * plan->element_bytes; }
};

/// Each once, however many arguments name it.
std::vector<planned_buffer> buffers_of(const subject& work);

/// Throws std::invalid_argument if the buffers are too large for this GPU, or for the limit.
void require_room(const subject& work, const klaunch::device& device);

/// Every buffer's bytes on the host, each followed by its guard.
using contents = std::vector<std::vector<unsigned char>>;

contents initial_contents(const std::vector<planned_buffer>& buffers);

/// Says which buffer was written past its end. Empty if none was.
std::string overrun_in(const std::vector<planned_buffer>& buffers, const contents& found);

/// The first element that is further than `tolerance` from the expected one, as a share of that
/// buffer's largest value. Empty if there is none.
std::string difference_between(const std::vector<planned_buffer>& buffers, const contents& found,
                               const contents& expected, double tolerance);

/// One copy of a subject's buffers on the GPU, with the arguments that point into it.
class argument_set {
 public:
  argument_set(const subject& work, const klaunch::device& device);
  argument_set(const argument_set&) = delete;
  argument_set& operator=(const argument_set&) = delete;

  /// As the driver takes them.
  [[nodiscard]] void** packed() { return packed_.data(); }

  void upload(klaunch::stream_ref stream, const contents& values);
  void copy_from(klaunch::stream_ref stream, const argument_set& other);
  [[nodiscard]] contents download(klaunch::stream_ref stream) const;

 private:
  std::vector<klaunch::buffer<unsigned char>> memory_;
  /// Long enough, and aligned, for any parameter.
  struct alignas(128) block {
    unsigned char bytes[128];
  };
  std::vector<std::vector<block>> values_;
  std::vector<void*> packed_;
};

}  // namespace launchbench::user
