#pragma once

#include <cstdint>
#include <vector>

namespace klaunch::detail {

inline std::uint64_t extend_hash(std::uint64_t hash, std::uint64_t part) {
  hash = (hash + part + 1) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 32U);
}

/// All that a graph fixes, as numbers. Batches with equal signatures can use one graph.
class signature {
 public:
  void add(std::uint64_t part) {
    parts_.push_back(part);
    hash_ = extend_hash(hash_, part);
  }
  void add(const void* handle) { add(reinterpret_cast<std::uintptr_t>(handle)); }
  void clear() noexcept {
    parts_.clear();
    hash_ = 0;
  }

  [[nodiscard]] std::uint64_t hash() const noexcept { return hash_; }
  bool operator==(const signature& other) const {
    return hash_ == other.hash_ && parts_ == other.parts_;
  }

 private:
  std::vector<std::uint64_t> parts_;
  std::uint64_t hash_ = 0;
};

}  // namespace klaunch::detail
