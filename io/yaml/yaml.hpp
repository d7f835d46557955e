#pragma once

#include <memory>
#include <string>

#include "core/params/diagnostics.hpp"
#include "core/params/node.hpp"

namespace mote {

/// Parses decoded text into a located tree, with aliases and `<<` resolved. Duplicate keys go to
/// `diagnostics`; text that cannot be parsed throws Error.
Node parse_yaml(const std::string& text, const std::shared_ptr<const SourceFile>& source, Diagnostics& diagnostics);

}  // namespace mote
