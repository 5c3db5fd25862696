#include "bench/user/buffers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <klaunch/detail/driver.hpp>
#include <sstream>
#include <stdexcept>

namespace launchbench::user {
namespace {

constexpr std::size_t guard_bytes = 1024;
constexpr unsigned char guard_value = 0xa5;
// The host holds up to three copies while it compares.
constexpr double most_bytes = 16.0 * (1U << 30U);

std::string in_gib(double bytes) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << bytes / (1U << 30U) << " GiB";
  return text.str();
}

std::size_t place_of(const std::vector<planned_buffer>& buffers, const buffer_plan* plan) {
  const auto found = std::find_if(buffers.begin(), buffers.end(),
                                  [&](const planned_buffer& each) { return each.plan == plan; });
  return static_cast<std::size_t>(found - buffers.begin());
}

double largest_in(const buffer_plan& plan, const unsigned char* elements) {
  double largest = 0;
  for (std::size_t i = 0; plan.as_number != nullptr && i < plan.count; ++i) {
    const double size = std::abs(plan.as_number(elements + i * plan.element_bytes));
    if (std::isfinite(size)) largest = std::max(largest, size);
  }
  return largest;
}

std::string first_difference(const planned_buffer& buffer, const unsigned char* found,
                             const unsigned char* expected, double tolerance) {
  const buffer_plan& plan = *buffer.plan;
  if (std::memcmp(found, expected, buffer.bytes()) == 0) return {};
  const double allowed = tolerance * largest_in(plan, expected);
  for (std::size_t i = 0; i < plan.count; ++i) {
    const unsigned char* one = found + i * plan.element_bytes;
    const unsigned char* other = expected + i * plan.element_bytes;
    if (std::memcmp(one, other, plan.element_bytes) == 0) continue;
    const bool is_number = plan.as_number != nullptr;
    const double value = is_number ? plan.as_number(one) : 0;
    const double wanted = is_number ? plan.as_number(other) : 0;
    const bool is_close = is_number && tolerance > 0 && std::abs(value - wanted) <= allowed;
    if (is_close || (std::isnan(value) && std::isnan(wanted))) continue;
    std::ostringstream text;
    text << "element " << i << " of argument " << buffer.argument << std::setprecision(17);
    is_number ? text << " is " << value << " and not " << wanted : text << " differs";
    return text.str();
  }
  return {};
}

}  // namespace

// SplitMix64's output function, which needs no state between elements.
double uniform(std::uint64_t seed, std::size_t index) {
  std::uint64_t mixed = ((seed << 40U) + index + 1) * 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
  return std::ldexp(static_cast<double>((mixed ^ (mixed >> 31U)) >> 40U), -24);
}

std::vector<planned_buffer> buffers_of(const subject& work) {
  std::vector<planned_buffer> buffers;
  for (std::size_t i = 0; i < work.arguments.size(); ++i) {
    const buffer_plan* plan = work.arguments[i].buffer.get();
    if (plan != nullptr && place_of(buffers, plan) == buffers.size())
      buffers.push_back({plan, i + 1});
  }
  return buffers;
}

void require_room(const subject& work, const klaunch::device& device) {
  double bytes = 0;
  for (const planned_buffer& each : buffers_of(work))
    bytes += static_cast<double>(each.plan->count) * static_cast<double>(each.plan->element_bytes);
  const klaunch::context_scope scope(device);
  std::size_t free = 0;
  std::size_t total = 0;
  klaunch::detail::driver().mem_get_info(&free, &total);
  const std::string need = "its buffers take " + in_gib(bytes);
  if (2 * bytes > static_cast<double>(free)) {
    throw std::invalid_argument(need + ", and as much again to restore them from; the GPU has " +
                                in_gib(static_cast<double>(free)) + " free");
  }
  if (bytes > most_bytes)
    throw std::invalid_argument(need + ", past the limit of " + in_gib(most_bytes));
}

contents initial_contents(const std::vector<planned_buffer>& buffers) {
  contents values;
  for (const planned_buffer& each : buffers) {
    auto& bytes = values.emplace_back(each.bytes() + guard_bytes, guard_value);
    each.plan->fill(bytes.data(), each.argument);
  }
  return values;
}

std::string overrun_in(const std::vector<planned_buffer>& buffers, const contents& found) {
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (std::count(found[i].end() - guard_bytes, found[i].end(), guard_value) != guard_bytes) {
      return "it writes past the " + std::to_string(buffers[i].plan->count) +
             " elements of argument " + std::to_string(buffers[i].argument);
    }
  }
  return {};
}

std::string difference_between(const std::vector<planned_buffer>& buffers, const contents& found,
                               const contents& expected, double tolerance) {
  std::string difference;
  for (std::size_t i = 0; i < buffers.size() && difference.empty() && !std::isinf(tolerance); ++i)
    difference = first_difference(buffers[i], found[i].data(), expected[i].data(), tolerance);
  return difference;
}

argument_set::argument_set(const subject& work, const klaunch::device& device) {
  const std::vector<planned_buffer> buffers = buffers_of(work);
  memory_.reserve(buffers.size());
  for (const planned_buffer& each : buffers)
    memory_.emplace_back(device, each.bytes() + guard_bytes);
  for (const argument& each : work.arguments) {
    const std::vector<unsigned char> bytes =
        each.buffer ? argument_of(memory_[place_of(buffers, each.buffer.get())].data()).bytes
                    : each.bytes;
    packed_.push_back(values_.emplace_back(bytes.size() / sizeof(block) + 1).data());
    std::memcpy(packed_.back(), bytes.data(), bytes.size());
  }
  packed_.push_back(nullptr);
}

void argument_set::upload(klaunch::stream_ref stream, const contents& values) {
  for (std::size_t i = 0; i < memory_.size(); ++i) memory_[i].upload(stream, values[i]);
}

void argument_set::copy_from(klaunch::stream_ref stream, const argument_set& other) {
  for (std::size_t i = 0; i < memory_.size(); ++i) {
    klaunch::detail::driver().memcpy_any(reinterpret_cast<CUdeviceptr>(memory_[i].data()),
                                         reinterpret_cast<CUdeviceptr>(other.memory_[i].data()),
                                         memory_[i].size(), stream.handle());
  }
}

contents argument_set::download(klaunch::stream_ref stream) const {
  contents values;
  for (const auto& each : memory_) values.push_back(each.download(stream));
  return values;
}

}  // namespace launchbench::user
