#include "bench/harness/output/exit_status.hpp"

#include <klaunch/error.hpp>

#include "bench/harness/system/errors.hpp"
#include "bench/harness/system/log.hpp"

namespace launchbench {

int status_of(const std::function<int()>& work) {
  exit_status status = exit_status::finding;
  try {
    return work();
  } catch (const usage_error& cause) {
    log_line(cause.what());
    status = exit_status::bad_usage;
  } catch (const klaunch::no_gpu_error& cause) {
    log_line(std::string("no usable GPU: ") + cause.what());
    status = exit_status::no_gpu;
  } catch (const std::exception& cause) {
    log_line(cause.what());
  }
  return static_cast<int>(status);
}

}  // namespace launchbench
