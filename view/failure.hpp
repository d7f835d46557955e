#pragma once

#include <exception>
#include <vector>

#include "core/params/diagnostics.hpp"

namespace mote {

/// Returns the faults of a failure, for the page. One that has no place in a scene has no source.
std::vector<Diagnostic> faults_of(const std::exception& failure);

/// True if dropping frames or pictures might let the work succeed.
bool is_lack_of_memory(const std::exception& failure);

}  // namespace mote
