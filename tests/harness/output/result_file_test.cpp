#include "bench/harness/output/result_file.hpp"

#include "bench/harness/system/errors.hpp"
#include "tests/support/helpers.hpp"

namespace launchbench {
namespace {

namespace fs = std::filesystem;
using namespace testing_support;

class results : public testing::Test {
 protected:
  [[nodiscard]] std::vector<std::string> all_contents() const {
    std::vector<std::string> found;
    for (const auto& entry : fs::directory_iterator(folder.path)) {
      found.push_back(contents_of(entry.path()));
    }
    return found;
  }

  scratch_folder folder;
  fs::path target = folder.path / "results.json";
};

TEST_F(results, appear_only_when_written_and_leave_no_draft) {
  const result_file file(target, false);
  EXPECT_TRUE(all_contents().empty());
  file.write("run");
  EXPECT_EQ(contents_of(target), "run");
  EXPECT_EQ(all_contents().size(), 1U);
}

TEST_F(results, replace_an_earlier_run_only_when_asked) {
  result_file(target, false).write("first");
  EXPECT_THAT(message_of<usage_error>([&] { return result_file(target, false); }),
              HasSubstr("it holds an earlier run"));
  result_file(target, true).write("second");
  EXPECT_THAT(all_contents(), testing::ElementsAre("second"));
}

TEST_F(results, of_two_runs_aimed_at_one_file_are_both_kept) {
  const result_file slower(target, false);
  result_file(target, false).write("faster");
  EXPECT_THAT(message_of<usage_error>([&] { slower.write("slower"); }),
              HasSubstr("this run is in"));
  EXPECT_EQ(contents_of(target), "faster");
  EXPECT_THAT(all_contents(), testing::UnorderedElementsAre("faster", "slower"));
}

TEST_F(results, go_through_a_link) {
  fs::create_symlink(folder.write("real.json", ""), target);
  result_file(target, false).write("run");
  EXPECT_TRUE(fs::is_symlink(target));
  EXPECT_EQ(contents_of(folder.path / "real.json"), "run");
}

TEST_F(results, that_cannot_be_written_are_refused_at_once) {
  EXPECT_THAT(message_of<usage_error>([&] { return result_file(folder.path, false); }),
              HasSubstr("it is a folder"));
  EXPECT_THAT(message_of<usage_error>([&] { return result_file(target / "below", false); }),
              HasSubstr("No such file or directory"));
}

}  // namespace
}  // namespace launchbench
