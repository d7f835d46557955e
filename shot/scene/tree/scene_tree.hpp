#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/params/diagnostics.hpp"
#include "core/params/node.hpp"
#include "core/params/parse_context.hpp"

namespace mote {

/// The parsed text of a shot: its own scene, and that of each effect, with `extends` and all overrides resolved. No
/// value is rewritten to place it. Each carries the EffectScope that it was written in, which its Codec applies.
struct SceneTree {
    /// The shot's own scene, or the sections that one effect brings.
    struct Source {
        Node root;               ///< Its scope is that of the effect, and null for the shot.
        std::size_t parent = 0;  ///< The index of the source whose `effects` names this one.
    };

    static constexpr std::size_t max_effects = 1000;

    std::vector<Source> sources;  ///< The shot comes first, and each effect is followed by those in it.
    /// The planes of effects, which the shot leaves out.
    std::vector<ScenePart> omitted_planes;
    Clock clock;
    std::vector<std::filesystem::path> files;  ///< The scene files that were read; the shot's is the first.

    const Node& root() const { return sources.front().root; }
};

/// `overrides` are `PATH=VALUE`. Throws Error if a file, an override or an effect cannot be used.
SceneTree load_scene_tree(const std::filesystem::path& path, std::span<const std::string> overrides,
                          Diagnostics& diagnostics);
/// Works like `load_scene_tree`, for the text of a scene whose paths are relative to the working folder.
SceneTree parse_scene_tree(std::string_view text, Diagnostics& diagnostics);

}  // namespace mote
