#pragma once

#include "klaunch/nvtx.hpp"

namespace klaunch::detail {

/// What the engine shows in Nsight Systems.
struct range_names {
  nvtx::domain domain{"klaunch"};
  nvtx::label replay = domain.make_label("replay");
  nvtx::label patch = domain.make_label("patch");
  nvtx::label build = domain.make_label("build");
  nvtx::label rebuild = domain.make_label("rebuild");
  nvtx::label direct = domain.make_label("direct");
};

inline const range_names& ranges() {
  static const range_names names;
  return names;
}

}  // namespace klaunch::detail
