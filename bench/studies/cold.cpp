// What does the first launch of a fresh process cost?
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <system_error>

#include "bench/harness/child_process.hpp"
#include "bench/harness/design.hpp"
#include "bench/harness/pinning.hpp"
#include "bench/harness/system_files.hpp"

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

/// Its time runs from the first CUDA call to the first result. bench/cold/main.cpp takes it.
class fresh_process final : public experiment {
 public:
  fresh_process(const launch_site& site, const point& at, const std::string& /*path*/)
      : uses_cache_(at.word("image") == "ptx_cached"),
        command_{program_folder() / "launchbench-cold", std::to_string(site.device.handle()),
                 program_folder() / ("cold." + (uses_cache_ ? "ptx" : at.word("image")))},
        variables_{{"CUDA_MODULE_LOADING", at.word("loading") == "lazy" ? "LAZY" : "EAGER"},
                   {"CUDA_CACHE_DISABLE", uses_cache_ ? "0" : "1"},
                   {"CUDA_CACHE_PATH", cache_.path()}},
        cpus_(usable_cpus(site.device.pci_bus_id())) {}

  sample take() override {
    const child_outcome outcome = run_child(command_, variables_, cpus_);
    if (outcome.status != 0) {
      throw std::runtime_error("the fresh process ended with status " +
                               std::to_string(outcome.status));
    }
    // Its last line: a tool that was injected into it may print too.
    const auto answer = nlohmann::json::parse(outcome.output.substr(outcome.output.rfind("\n{") + 1));
    if (answer.contains("skip")) throw skip(answer["skip"].get<std::string>());
    if (answer.contains("error")) throw std::runtime_error(answer["error"].get<std::string>());
    // The scheduler's unrecorded first visit fills it.
    if (uses_cache_ && fs::is_empty(cache_.path())) throw skip("the driver kept no JIT cache");
    return {answer.at("total_ns"), answer.at("call_ns"), 1,
            answer.at("phases").get<std::map<std::string, double>>()};
  }

 private:
  cache_folder cache_;
  bool uses_cache_;
  std::vector<std::string> command_;
  std::map<std::string, std::string> variables_;
  std::vector<int> cpus_;
};

design design_at(const point& /*at*/, const kernel_entry& /*standard*/) {
  return by_experiment<fresh_process>("count", {"module"});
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
