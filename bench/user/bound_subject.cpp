#include "bench/user/bound_subject.hpp"

#include <klaunch/detail/driver.hpp>

#include "bench/harness/system/errors.hpp"

namespace launchbench::user {
namespace {

// Past this, fetching the buffers after every sample would take longer than the samples.
constexpr std::size_t large_bytes = 1U << 20U;

}  // namespace

void finish_launches(const klaunch::stream& stream) {
  stream.synchronize();
  klaunch::check(klaunch::detail::driver().runtime.get_last_error(), "a launch");
}

klaunch::kernel::untyped_handle kernel_of(const subject& work, const klaunch::device& device) {
  klaunch::kernel::untyped_handle kernel = work.bind(device);
  if (work.shape.shared_bytes != 0) kernel.allow_shared_bytes(work.shape.shared_bytes);
  return kernel;
}

sender through_klaunch(const klaunch::kernel::untyped_handle& kernel,
                       const klaunch::launch_config& shape, bool is_cooperative) {
  const auto launch =
      is_cooperative ? klaunch::detail::launch_cooperative : klaunch::detail::launch;
  return [=](cudaStream_t stream, void** arguments, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) launch(stream, shape, kernel, arguments);
  };
}

bound_subject::bound_subject(const subject& described, const klaunch::device& device)
    : work(described),
      buffers(buffers_of(work)),
      kernel(work.bind ? std::optional(kernel_of(work, device)) : std::nullopt),
      device_(device),
      pristine_(work, device),
      first_(work, device) {
  std::size_t bytes = 0;
  for (const planned_buffer& each : buffers) bytes += each.bytes();
  is_large_ = bytes > large_bytes;
}

sender bound_subject::plain() const {
  return kernel ? through_klaunch(*kernel, work.shape, work.is_cooperative)
                : work.callables.front().send;
}

void bound_subject::reset(klaunch::stream_ref stream) {
  if (!is_filled_) pristine_.upload(stream, initial_contents(buffers));
  is_filled_ = true;
  first_.copy_from(stream, pristine_);
  if (other_) other_->copy_from(stream, pristine_);
  launches_on_other = 0;
}

void** bound_subject::other_arguments() {
  if (buffers.empty()) throw skip("it has no buffer, and so no pointer that can change");
  try {
    if (!other_) other_.emplace(work, device_);
  } catch (const klaunch::error& lack) {
    if (lack.code() != CUDA_ERROR_OUT_OF_MEMORY) throw;
    throw skip("the GPU has no room for a second set of its buffers");
  }
  return other_->packed();
}

const contents& bound_subject::reference(klaunch::stream_ref stream, std::size_t launches) {
  if (const auto known = references_.find(launches); known != references_.end())
    return known->second;
  if (is_large_) references_.clear();
  first_.copy_from(stream, pristine_);
  plain()(stream.handle(), arguments(), launches);
  return references_[launches] = first_.download(stream);
}

std::string bound_subject::mismatch(klaunch::stream_ref stream, std::size_t launches) {
  if (buffers.empty()) return {};
  const auto check = [&](const argument_set& used, std::size_t its_launches) -> std::string {
    const contents found = used.download(stream);
    if (std::string overrun = overrun_in(buffers, found); !overrun.empty()) return overrun;
    const std::string difference =
        difference_between(buffers, found, reference(stream, its_launches), work.tolerance);
    if (difference.empty()) return {};
    return "against " + std::to_string(its_launches) + " plain launches, " + difference +
           "; if its results may vary that much, set a tolerance";
  };
  std::string problem = check(first_, launches - launches_on_other);
  if (problem.empty() && other_ && launches_on_other != 0)
    problem = check(*other_, launches_on_other);
  return problem;
}

}  // namespace launchbench::user
