#include "engine/call_list.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

namespace klaunch::detail {
namespace {

using word = std::uint64_t;

bool same_size(dim3 a, dim3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

bool same_place(const operand& a, const operand& b) {
  return a.address == b.address && a.allocation == b.allocation;
}

struct value_comparison {
  bool operator()(const kernel_call& a) const {
    const auto& b = std::get<kernel_call>(other);
    const word* arguments = own_words + a.first_word;
    // With a predicate, these few words are compared in line.
    return a.function == b.function && a.word_count == b.word_count &&
           std::equal(arguments, arguments + a.word_count, other_words + b.first_word,
                      std::equal_to<>()) &&
           same_size(a.config.grid, b.config.grid) && same_size(a.config.block, b.config.block) &&
           a.config.shared_bytes == b.config.shared_bytes;
  }
  bool operator()(const copy_call& a) const {
    const auto& b = std::get<copy_call>(other);
    return same_place(a.to, b.to) && same_place(a.from, b.from) && a.bytes == b.bytes;
  }
  bool operator()(const box_copy_call& /*a*/) const { return true; }
  bool operator()(const memset_call& a) const {
    const auto& b = std::get<memset_call>(other);
    return same_place(a.to, b.to) && a.byte == b.byte && a.bytes == b.bytes;
  }
  // Only the driver can see inside.
  bool operator()(const captured_call& /*a*/) const { return false; }

  const recorded_call& other;
  const word* own_words;
  const word* other_words;
};

// The two common sizes go without a call to memcpy. CUDA's hosts are little-endian.
void append(std::vector<word>& words, const void* bytes, std::size_t size) {
  if (size == sizeof(word)) {
    std::memcpy(&words.emplace_back(), bytes, sizeof(word));
  } else if (size == sizeof(std::uint32_t)) {
    std::uint32_t half = 0;
    std::memcpy(&half, bytes, sizeof half);
    words.push_back(half);
  } else {
    const std::size_t start = words.size();
    words.resize(start + std::max<std::size_t>((size + sizeof(word) - 1) / sizeof(word), 1));
    std::memcpy(&words[start], bytes, size);
  }
}

}  // namespace

CUDA_MEMCPY3D box_copy_call::parameters() const {
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = from.address;
  copy.srcPitch = from.pitch;
  copy.srcHeight = from.rows;
  copy.dstDevice = to.address;
  copy.dstPitch = to.pitch;
  copy.dstHeight = to.rows;
  copy.WidthInBytes = width_bytes;
  copy.Height = height;
  copy.Depth = depth;
  return copy;
}

void call_list::add_kernel(const kernel::untyped_handle& kernel, const launch_config& config,
                           bool cooperative, void** arguments, argument_sizes sizes) {
  const std::size_t first_word = words_.size();
  const std::size_t first_argument = argument_starts_.size();
  for (std::size_t i = 0; i < sizes.count; ++i) {
    argument_starts_.push_back(words_.size() - first_word);
    append(words_, arguments[i], sizes.first[i]);
  }
  calls_.emplace_back(kernel_call{kernel.function(), &kernel, config, cooperative, first_word,
                                  words_.size() - first_word, first_argument, sizes.count});
}

void call_list::add_kernel(const call_list& other, const kernel_call& launch) {
  auto& own = std::get<kernel_call>(calls_.emplace_back(launch));
  own.first_word = words_.size();
  own.first_argument = argument_starts_.size();
  const word* values = other.words_.data() + launch.first_word;
  words_.insert(words_.end(), values, values + launch.word_count);
  const std::size_t* starts = other.argument_starts_.data() + launch.first_argument;
  argument_starts_.insert(argument_starts_.end(), starts, starts + launch.argument_count);
}

void call_list::clear() noexcept {
  calls_.clear();
  words_.clear();
  argument_starts_.clear();
}

void** call_list::arguments_of(const kernel_call& launch, std::vector<void*>& scratch) const {
  scratch.resize(launch.argument_count + 1);
  for (std::size_t i = 0; i < launch.argument_count; ++i) {
    scratch[i] =
        const_cast<word*>(&words_[launch.first_word + argument_starts_[launch.first_argument + i]]);
  }
  return scratch.data();
}

bool call_list::has_values_of(const call_list& other, std::size_t index) const {
  return std::visit(value_comparison{other[index], words_.data(), other.words_.data()},
                    calls_[index]);
}

}  // namespace klaunch::detail
