// What does the first launch of a fresh process cost?
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "bench/harness/cases/design.hpp"
#include "bench/harness/sampling/fresh_process.hpp"
#include "bench/harness/system/system_files.hpp"

namespace launchbench::studies {
namespace {

namespace fs = std::filesystem;

/// The JIT cache of one case, which leaves the user's own alone.
class cache_folder {
 public:
  cache_folder() : path_(fs::temp_directory_path() / "launchbench-jit-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
    }
  }
  ~cache_folder() {
    std::error_code left_behind;
    fs::remove_all(path_, left_behind);
  }
  cache_folder(const cache_folder&) = delete;
  cache_folder& operator=(const cache_folder&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Its time is that of the steps which every process takes before its first result.
class start_up final : public experiment {
 public:
  start_up(const launch_site& site, const point& at, const std::string& /*path*/)
      : device_(site.device),
        uses_cache_(at.word("image") == "ptx_cached"),
        image_(program_folder() / ("cold." + (uses_cache_ ? "ptx" : at.word("image")))),
        variables_{{"CUDA_MODULE_LOADING", at.word("loading") == "lazy" ? "LAZY" : "EAGER"},
                   {"CUDA_CACHE_DISABLE", uses_cache_ ? "0" : "1"},
                   {"CUDA_CACHE_PATH", cache_.path()}} {}

  sample take() override {
    auto figures = ask_fresh_process(device_, "launchbench-cold", {image_}, variables_);
    // The scheduler's unrecorded first visit fills it.
    if (uses_cache_ && fs::is_empty(cache_.path())) throw skip("the driver kept no JIT cache");
    sample taken{figures.at("total_ns"), figures.at("call_ns"), 1, figures};
    taken.figures.erase("total_ns");
    taken.figures.erase("call_ns");
    return taken;
  }

 private:
  const klaunch::device& device_;
  cache_folder cache_;
  bool uses_cache_;
  std::string image_;
  std::map<std::string, std::string> variables_;
};

design design_at(const point& /*at*/, const kernel_entry& /*standard*/) {
  return by_experiment<start_up>("count", {"module"});
}

}  // namespace

study cold() {
  const axis image = axis::one_of("image", {"cubin", "fatbin", "ptx", "ptx_cached"});
  const axis loading = axis::one_of("loading", {"lazy", "eager"});
  std::vector<point> points;
  for (const std::string& kind : image.listed) {
    for (const std::string& mode : loading.listed) {
      points.push_back({{{"image", kind}, {"loading", mode}}, seconds(0)});
    }
  }
  return {"cold", {image, loading}, points, design_at};
}

}  // namespace launchbench::studies
