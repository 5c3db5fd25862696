#include "engine/stream_attributes.hpp"

#include <cstddef>
#include <cstring>

#include "engine/signature.hpp"
#include "klaunch/detail/driver.hpp"
#include "klaunch/support.hpp"

namespace klaunch::detail {

void stream_attribute::set_on(CUgraphNode node) const {
  CUlaunchAttributeValue whole{};
  std::memcpy(&whole, value.data(), sizeof value);
  driver().graph_kernel_node_set_attribute(node, id, &whole);
}

std::uint64_t stream_attribute::hash() const {
  std::uint64_t mixed = id;
  for (const std::uint64_t word : value) mixed = extend_hash(mixed, word);
  return mixed;
}

attribute_reader::attribute_reader(const context& home) {
  const auto add = [&](const feature& needed, int id, std::size_t size, std::uint64_t usual) {
    if (missing(needed, home).empty())
      kinds_.push_back({{static_cast<CUlaunchAttributeID>(id), {usual}}, size});
  };
  // By number, so that a build with an older toolkit carries them too.
  constexpr int sync_domain_map = 9;
  constexpr int sync_domain = 10;
  constexpr int nvlink_scheduling = 16;
  constexpr std::uint64_t domains_0_and_1 = 0x0100;
  add(features::access_policy, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
      offsetof(CUaccessPolicyWindow, missProp) + sizeof(CUaccessProperty), 0);
  add(features::sync_domains, sync_domain_map, 2, domains_0_and_1);
  add(features::sync_domains, sync_domain, sizeof(int), 0);
  add(features::nvlink_scheduling, nvlink_scheduling, sizeof(unsigned), 0);
}

template <class Entry, class Handle>
void attribute_reader::read_with(const Entry& get, Handle handle,
                                 std::vector<stream_attribute>& changed) {
  for (auto each = kinds_.begin(); each != kinds_.end();) {
    CUlaunchAttributeValue whole{};
    const CUresult status = get.status(handle, each->usual.id, &whole);
    // What this driver does not know, nobody can have set.
    if (status == CUDA_ERROR_INVALID_VALUE || status == CUDA_ERROR_NOT_SUPPORTED) {
      each = kinds_.erase(each);
      continue;
    }
    check(status, get.name);
    if (std::memcmp(whole.pad, each->usual.value.data(), each->size) != 0) {
      stream_attribute& found = changed.emplace_back(stream_attribute{each->usual.id, {}});
      std::memcpy(found.value.data(), whole.pad, each->size);
    }
    ++each;
  }
}

void attribute_reader::read(CUstream stream, std::vector<stream_attribute>& changed) {
  read_with(loaded_driver().stream_get_attribute, stream, changed);
}

void attribute_reader::read(CUgraphNode kernel_node, std::vector<stream_attribute>& changed) {
  read_with(loaded_driver().graph_kernel_node_get_attribute, kernel_node, changed);
}

}  // namespace klaunch::detail
