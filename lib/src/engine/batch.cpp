#include "engine/batch.hpp"

namespace klaunch::detail {
namespace {

// A call's first number says which others follow, so two batches never read alike by chance.
enum header_bit : std::uint64_t {
  is_cooperative = 1U << 3U,
  is_dependent = 1U << 4U,
  has_clusters = 1U << 5U,
  has_waits = 1U << 6U,
  is_attribute = 1U << 7U,
  per_branch = 1U << 8U
};
static_assert(std::variant_size_v<recorded_call> <= is_cooperative);

struct describer {
  void operator()(const kernel_call& launch) const {
    const launch_config& config = launch.config;
    into.add(header | launch.cooperative * is_cooperative | config.dependent * is_dependent |
             config.has_clusters() * has_clusters);
    into.add(with_function ? launch.function : nullptr);
    if (!config.has_clusters()) return;
    for (const unsigned side : {config.cluster.x, config.cluster.y, config.cluster.z})
      into.add(side);
  }
  void operator()(const copy_call& copy) const {
    into.add(header);
    add_kind(copy.to);
    add_kind(copy.from);
  }
  void operator()(const box_copy_call& copy) const {
    into.add(header);
    for (const std::size_t extent : {copy.width_bytes, copy.height, copy.depth}) into.add(extent);
    for (const box_copy_call::side& side : {copy.to, copy.from}) {
      into.add(side.address);
      into.add(side.allocation);
      into.add(side.pitch);
      into.add(side.rows);
    }
  }
  void operator()(const memset_call& fill) const {
    into.add(header);
    add_kind(fill.to);
  }
  void operator()(const captured_call& captured) const {
    into.add(header);
    into.add(captured.shape);
  }
  void add_kind(const operand& memory) const {
    into.add(memory.owner);
    into.add(memory.type);
    into.add(memory.managed);
  }

  signature& into;
  std::uint64_t header;
  bool with_function;
};

}  // namespace

void batch::add(std::size_t branch, const recorded_call& next) {
  calls_.add(next);
  place_last_call(branch);
}

void batch::add_kernel(std::size_t branch, const kernel::untyped_handle& kernel,
                       const launch_config& config, bool cooperative, void** arguments,
                       argument_sizes sizes) {
  calls_.add_kernel(kernel, config, cooperative, arguments, sizes);
  place_last_call(branch);
}

void batch::place_last_call(std::size_t branch) {
  order_.add(branch);
  describe_call(size() - 1, true, shape_);
}

void batch::take_attributes_of(CUstream stream, attribute_reader& reader) {
  reader.read(stream, attributes_);
  describe_attributes(shape_);
}

void batch::assign_chain(const batch& whole, span<const std::size_t> launches) {
  clear();
  for (const std::size_t index : launches) {
    kernel_call launch = *whole.calls_.kernel_at(index);
    launch.config.dependent = false;
    calls_.add_kernel(whole.calls_, launch);
    place_last_call(0);
  }
  attributes_ = whole.attributes_;
  describe_attributes(shape_);
}

void batch::clear() noexcept {
  calls_.clear();
  order_.clear();
  attributes_.clear();
  shape_.clear();
}

void batch::write_outline(const std::vector<bool>& takes_any_function, signature& outline) const {
  outline.clear();
  for (std::size_t i = 0; i < size(); ++i) describe_call(i, !takes_any_function[i], outline);
  describe_attributes(outline);
}

void batch::describe_call(std::size_t index, bool with_function, signature& into) const {
  const call_order::place& place = order_[index];
  const bool waits = place.waits.count != 0;
  const std::uint64_t header =
      calls_[index].index() | waits * has_waits | place.branch * per_branch;
  std::visit(describer{into, header, with_function}, calls_[index]);
  if (!waits) return;
  into.add(place.waits.count);
  for (const std::size_t awaited : order_.calls_in(place.waits)) into.add(awaited);
}

void batch::describe_attributes(signature& into) const {
  for (const stream_attribute& each : attributes_) {
    into.add(is_attribute);
    into.add(each.id);
    for (const std::uint64_t word : each.value) into.add(word);
  }
}

}  // namespace klaunch::detail
