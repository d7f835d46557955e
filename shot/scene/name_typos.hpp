#pragma once

#include "core/params/diagnostics.hpp"

namespace mote {

/// Any name is valid in a section such as `forces`, so a slip under `extends` or in `--set` adds a second thing instead
/// of changing the first. Warns if an entry that is about to be added to such a section looks like one of those.
void warn_of_name_typo(const Node& section, const Node& added, Diagnostics& diagnostics);

}  // namespace mote
