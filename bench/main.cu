#include "bench/harness/program.hpp"
#include "generated/kernels.hpp"
#include "generated/paths.hpp"
#include "generated/studies.hpp"
#include "generated/suites.hpp"

int main(int argc, char** argv) {
  using namespace launchbench;
  return run_program(argc, argv,
                     make_catalog(suite_list<LAUNCHBENCH_SUITES>{}, path_list<LAUNCHBENCH_PATHS>{},
                                  kernel_list<LAUNCHBENCH_KERNELS>{}, studies::all_studies()));
}
