#include "bench/harness/program/program.hpp"
#include "bench/user/from_file.hpp"
#include "generated/kernels.hpp"
#include "generated/paths.hpp"
#include "generated/studies.hpp"
#include "generated/suites.hpp"

int main(int argc, char** argv) {
  using namespace launchbench;
  if (const auto status = user::run_from_file(argc, argv)) return *status;
  return run_program(argc, argv,
                     make_catalog(suite_list<LAUNCHBENCH_SUITES>{}, path_list<LAUNCHBENCH_PATHS>{},
                                  kernel_list<LAUNCHBENCH_KERNELS>{}, studies::all_studies()));
}
