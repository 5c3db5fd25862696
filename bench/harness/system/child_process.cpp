#include "bench/harness/system/child_process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <future>

#include "bench/harness/system/descriptor.hpp"
#include "bench/harness/system/pinning.hpp"

namespace launchbench {
namespace {

void require(int error_number, const std::string& what) {
  if (error_number != 0) throw std::system_error(error_number, std::generic_category(), what);
}

template <class Settings, int (*Init)(Settings*), int (*Destroy)(Settings*)>
struct spawn_settings {
  spawn_settings() { require(Init(&value), "cannot prepare a process"); }
  ~spawn_settings() { Destroy(&value); }
  spawn_settings(const spawn_settings&) = delete;
  spawn_settings& operator=(const spawn_settings&) = delete;

  Settings value;
};

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (variables.count(text.substr(0, text.find('='))) == 0) entries.push_back(text);
  }
  for (const auto& [name, value] : variables) entries.push_back((name + "=").append(value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

pid_t spawn(std::vector<std::string>& command, std::vector<std::string> environment, int output) {
  spawn_settings<posix_spawn_file_actions_t, posix_spawn_file_actions_init,
                 posix_spawn_file_actions_destroy>
      files;
  spawn_settings<posix_spawnattr_t, posix_spawnattr_init, posix_spawnattr_destroy> attributes;
  const std::string what = "cannot run " + command.front();
  require(posix_spawn_file_actions_adddup2(&files.value, output, STDOUT_FILENO), what);
  require(posix_spawnattr_setflags(&attributes.value, POSIX_SPAWN_SETPGROUP), what);
  pid_t child = 0;
  require(posix_spawn(&child, command.front().c_str(), &files.value, &attributes.value,
                      pointers_to(command).data(), pointers_to(environment).data()),
          what);
  return child;
}

}  // namespace

child_outcome run_child(std::vector<std::string> command,
                        const std::map<std::string, std::string>& variables,
                        const std::vector<int>& cpus) {
  const descriptor output(memfd_create("output", MFD_CLOEXEC), "cannot make a file in memory");
  // From a thread of its own, since a child inherits its parent thread's cores.
  const pid_t child = std::async(std::launch::async, [&] {
                        confine_thread(cpus);
                        return spawn(command, environment_with(variables), output.get());
                      }).get();
  int status = 0;
  require(waitpid(child, &status, 0) < 0 ? errno : 0, "cannot wait for " + command.front());

  std::string text(static_cast<std::size_t>(lseek(output.get(), 0, SEEK_END)), '\0');
  require(pread(output.get(), text.data(), text.size(), 0) < 0 ? errno : 0, "cannot read output");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), text};
}

}  // namespace launchbench
