#pragma once

#include <array>
#include <cstddef>
#include <klaunch/klaunch.hpp>
#include <numeric>
#include <string>
#include <tuple>

#include "kernels/reference.hpp"

namespace launchbench::kernels {

/// What brings a pointer's 8 bytes of arguments up to `Bytes`.
template <std::size_t Bytes>
struct payload_words {
  static constexpr unsigned count = (Bytes - sizeof(void*)) / sizeof(unsigned);
  unsigned values[count];
};

/// The most that every toolkit and GPU takes.
inline constexpr std::size_t small_argument_bytes = 4096;

template <std::size_t Bytes>
__global__ void add_payload(unsigned long long* counter, payload_words<Bytes> words) {
  if (threadIdx.x == 0) *counter += words.values[0] + words.values[words.count - 1];
}

/// `count` with `Bytes` of arguments, of which it reads the first word and the last.
template <std::size_t Bytes>
class payload {
 public:
  static constexpr const char* name = "payload";
  static auto entry() { return &add_payload<Bytes>; }
  static klaunch::launch_config shape() { return {1, 32}; }

  explicit payload(const klaunch::device& device) : counter_(device, 1) {}

  auto arguments() {
    payload_words<Bytes> words{};
    std::iota(std::begin(words.values), std::end(words.values), 1U);
    return std::array{std::tuple{counter_.data(), words}};
  }
  void reset(klaunch::stream_ref stream) { counter_.zero(stream); }
  [[nodiscard]] std::string mismatch(klaunch::stream_ref stream, std::size_t launches) const {
    return counter_mismatch(counter_.download(stream).front(), 1 + payload_words<Bytes>::count,
                            launches);
  }

 private:
  klaunch::buffer<unsigned long long> counter_;
};

}  // namespace launchbench::kernels
