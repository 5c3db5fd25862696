#include "tests/support/fixtures.hpp"

namespace testing_support {
namespace {

using device = with_stand_in;

TEST_F(device, an_unknown_ordinal_names_the_known_ones) {
  EXPECT_EQ(message_of([] { return klaunch::device::get(2); }),
            "cuDeviceGet failed with CUDA_ERROR_INVALID_DEVICE: there is no device 2; devices 0 to "
            "1 are visible");
  driver.devices = 1;
  EXPECT_THAT(message_of([] { return klaunch::device::get(-1); }),
              HasSubstr("there is no device -1; only device 0 is visible"));
}

TEST_F(device, having_none_is_its_own_kind_of_error) {
  driver.devices = 0;
  EXPECT_THROW(klaunch::device::get(0), klaunch::no_gpu_error);
  driver.devices = 1;
  driver.fault = failing("cuInit", CUDA_ERROR_UNKNOWN);
  EXPECT_THROW(klaunch::device::get(0), klaunch::no_gpu_error);
}

TEST_F(device, errors_carry_the_call_and_the_cuda_name) {
  driver.fault = failing("cuDevicePrimaryCtxRetain", CUDA_ERROR_UNKNOWN);
  try {
    klaunch::device::get(0);
    FAIL() << "nothing was thrown";
  } catch (const klaunch::error& cause) {
    EXPECT_STREQ(cause.call(), "cuDevicePrimaryCtxRetain");
    EXPECT_STREQ(cause.name(), "CUDA_ERROR_UNKNOWN");
    EXPECT_EQ(cause.code(), CUDA_ERROR_UNKNOWN);
    EXPECT_THAT(cause.what(), HasSubstr("CUDA's text"));
  }
}

TEST_F(device, getting_one_leaves_the_current_context_alone) {
  EXPECT_EQ(klaunch::device::get(1).name(), "stand-in");
  EXPECT_EQ(stand_in::current_context(), nullptr);
}

TEST_F(device, one_with_its_own_context_is_the_same_gpu) {
  const auto shared = klaunch::device::get(1);
  const auto apart = shared.with_own_context();
  EXPECT_EQ(apart.handle(), shared.handle());
  EXPECT_NE(klaunch::stream(apart).home().handle(), klaunch::stream(shared).home().handle());
}

}  // namespace
}  // namespace testing_support
