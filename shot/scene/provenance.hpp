#pragma once

#include <filesystem>
#include <vector>

#include "core/params/node.hpp"
#include "core/runtime/digest.hpp"
#include "shot/scene/input_digests.hpp"

namespace mote {

/// What a scene was read from, parted by what each piece can change.
struct Provenance {
    struct Part {
        Digest settings;
        std::vector<std::filesystem::path> files;  ///< As named: some may be sequences.
    };

    std::vector<std::filesystem::path> scene_files;
    Part simulation;
    Part render_setup;  ///< Changes only pictures.
    Digest outputs;
    Digest particles = digest_of("");  ///< Of just the emitters and the forces, which are part of the simulation.
    std::shared_ptr<InputDigests> input_digests = std::make_shared<InputDigests>();

    /// For a key at the top of a scene.
    Part& part_of(std::string_view section);
    void digest_settings(const Node& root);
    /// Every file that is there, with those of sequences and those that others name.
    std::vector<std::filesystem::path> all_files() const;
};

/// Of the values alone: not of comments, layout, the order of keys, or where the files lie.
Digest digest_of_settings(const Node& node);

}  // namespace mote
