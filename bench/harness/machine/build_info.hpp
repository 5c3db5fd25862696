// Defined in one small file, so that a new commit recompiles nothing else.
#pragma once

namespace launchbench::build_info {

extern const char* const version;
/// Empty outside a git checkout.
extern const char* const commit;
extern const char* const build_type;
extern const char* const host_compiler;

}  // namespace launchbench::build_info
