#pragma once

#include <filesystem>
#include <string>

namespace launchbench {

/// A file that appears whole or not at all, and never in place of earlier results unless asked to.
class result_file {
 public:
  /// Throws usage_error now, before any time is spent measuring, if the file cannot be written.
  result_file(std::filesystem::path target, bool overwrite);

  /// Throws usage_error on failure, and names the place where the text was kept if it was.
  void write(const std::string& text) const;

 private:
  [[nodiscard]] bool would_replace_results() const;
  [[nodiscard]] std::filesystem::path write_draft(const std::string& text) const;

  std::filesystem::path target_;
  bool overwrite_;
  /// A pipe or a device, which a rename would destroy.
  bool is_stream_ = false;
};

}  // namespace launchbench
