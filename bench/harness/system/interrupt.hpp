#pragma once

namespace launchbench {

/// From now on Ctrl-C, SIGTERM and SIGHUP only raise a flag, so that the burst in flight drains and
/// the finished rounds are saved. Ctrl-C again, a second or more later, ends the process at once.
void catch_interrupts();

bool interrupted();

}  // namespace launchbench
