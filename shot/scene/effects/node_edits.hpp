#pragma once

// Changing a scene's values as they are written, before it is read. What is misspelled is left for the reader to
// report.

#include <functional>

#include "core/math/vec3.hpp"
#include "core/params/node.hpp"

namespace mote {

using NodeEdit = std::function<void(Node&)>;

NodeEdit map_vectors(std::function<Vec3(const Vec3&)> edit);
/// Of a number, a vector or a colour.
NodeEdit multiply_by(double factor);
NodeEdit offset_by(double term);

/// Changes each key and each random end of what is at a dotted path. If that is left out, `fallback` is written in,
/// unless it would stay as it is.
void edit_setting(Node& map, std::string_view path, const std::string& fallback, const NodeEdit& edit);

/// A formula with each of its names replaced.
std::string replace_identifiers(const std::string& formula,
                                const std::function<std::string(const std::string&)>& word_for);

/// Lets `shape: sphere` take a `radius` from a later file or an override, and `extends: a.yaml` a `scale`.
void expand_short_form(Node& node);

/// In lower case.
std::string type_name_of(const Node& entry);
/// Whether a light is part of an effect, and goes where that is placed, rather than part of its surroundings.
bool is_placed_light(const Node& light);
/// Whether an emitter has births other than those of events.
bool emits_by_itself(const Node& emitter);

}  // namespace mote
