#include "bench/harness/system/child_process.hpp"

#include <system_error>

#include "bench/harness/system/pinning.hpp"
#include "tests/support/helpers.hpp"

namespace launchbench {
namespace {

using testing_support::HasSubstr;

TEST(child_process, gets_its_arguments_as_text_and_its_variables_in_place_of_ours) {
  const child_outcome outcome =
      run_child({"/bin/sh", "-c", R"(printf '%s %s' "$0" "$PATH"; exit 3)", "$(a b)"},
                {{"PATH", "ours"}}, usable_cpus(""));
  EXPECT_EQ(outcome.output, "$(a b) ours");
  EXPECT_EQ(outcome.status, 3);
}

TEST(child_process, runs_on_the_cores_that_it_is_given) {
  const int cpu = usable_cpus("").back();
  EXPECT_THAT(run_child({"/bin/cat", "/proc/self/status"}, {}, {cpu}).output,
              HasSubstr("Cpus_allowed_list:\t" + std::to_string(cpu) + "\n"));
}

TEST(child_process, a_signal_and_a_missing_program_are_told_apart) {
  EXPECT_EQ(run_child({"/bin/sh", "-c", "kill -9 $$"}, {}, usable_cpus("")).status, 128 + 9);
  EXPECT_THAT(testing_support::message_of<std::system_error>(
                  [] { return run_child({"/absent"}, {}, usable_cpus("")); }),
              HasSubstr("cannot run /absent: No such file"));
}

}  // namespace
}  // namespace launchbench
