// The ways to send a subject into a stream. Each throws a skip that says why it does not apply.
#pragma once

#include <functional>
#include <string>

#include "bench/harness/cases/launcher.hpp"
#include "bench/user/bound_subject.hpp"

namespace launchbench::user {

/// The result may be tied to `arguments`.
using sender_maker = std::function<sender(bound_subject&, const launch_site&, void** arguments)>;

namespace senders {

sender chevron(bound_subject& bound, const launch_site& site, void** arguments);
sender runtime(bound_subject& bound, const launch_site& site, void** arguments);
/// For a callable: the calls that it makes, without it.
sender driver(bound_subject& bound, const launch_site& site, void** arguments);
sender kernel_get(bound_subject& bound, const launch_site& site, void** arguments);
sender kernel_get_uncached(bound_subject& bound, const launch_site& site, void** arguments);
sender module(bound_subject& bound, const launch_site& site, void** arguments);
sender cooperative(bound_subject& bound, const launch_site& site, void** arguments);
sender cluster(bound_subject& bound, const launch_site& site, void** arguments);
sender pdl(bound_subject& bound, const launch_site& site, void** arguments);
sender plain(bound_subject& bound, const launch_site& site, void** arguments);

}  // namespace senders

/// The subject's shape, for a programmatic dependent launch.
klaunch::launch_config dependent_shape(const bound_subject& bound);

}  // namespace launchbench::user
