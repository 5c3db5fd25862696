#include "bench/harness/machine/build_info.hpp"

#include "generated/version.hpp"

namespace launchbench::build_info {

const char* const version = LAUNCHBENCH_VERSION;
const char* const commit = LAUNCHBENCH_COMMIT;
const char* const build_type = LAUNCHBENCH_BUILD_TYPE;
const char* const host_compiler = LAUNCHBENCH_HOST_COMPILER;

}  // namespace launchbench::build_info
