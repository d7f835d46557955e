#pragma once

#include <filesystem>
#include <vector>

#include "core/params/asset_resolver.hpp"
#include "core/params/node.hpp"
#include "core/runtime/digest.hpp"
#include "shot/scene/input_digests.hpp"

namespace mote {

/// The digests of a scene's settings and the names of its input files, grouped by the results that they can change.
struct Provenance {
    /// The settings and input files of one group.
    struct Part {
        Digest settings;
        std::vector<InputFile> files;
    };

    std::vector<std::filesystem::path> scene_files;
    Part simulation;
    Part render_setup;  ///< This part affects only images.
    Digest outputs;
    Digest particles = digest_of("");  ///< This covers just the emitters, gases and forces.
    std::shared_ptr<InputDigests> input_digests = std::make_shared<InputDigests>();

    /// Returns the part that a top-level key of the scene belongs to.
    Part& part_of(std::string_view section);
    /// Adds the settings of the shot, or of one effect.
    void digest_settings(const Node& root);
    /// Returns every input file, including the existing frames of sequences and the files that other files name.
    std::vector<std::filesystem::path> all_files() const;
};

/// Digests the values alone, ignoring comments, layout, the order of keys, and where the scene files lie.
Digest digest_of_settings(const Node& node);

}  // namespace mote
