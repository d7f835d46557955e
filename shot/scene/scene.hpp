#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "render/renderer.hpp"
#include "shot/outputs/output.hpp"
#include "shot/scene/provenance.hpp"
#include "shot/sequences/frame_path.hpp"
#include "sim/world.hpp"

namespace mote {

struct Scene {
    struct NamedOutput {
        std::string name;
        std::shared_ptr<const Output> output;
        FramePath path;
        EmitterSet emitters;
        SourceLocation where;
        Digest settings;
        bool is_written = true;
        std::optional<int> only_frame{};
        std::optional<FramePath> final_path{};  ///< In a preview: the path that the scene gives it.

        /// Of a file that ties its frames together, if it has one.
        std::optional<std::filesystem::path> index_path() const { return output->index_path(path); }
    };

    World world;
    RenderSetup render_setup;
    std::vector<NamedOutput> outputs;
    std::vector<NamedOutput> omitted_outputs;  ///< Those that `--only` has left without any part in the run.
    /// For `--guides`: emitters, obstacles and the regions of forces.
    std::vector<Guide> guides;
    /// What is valid but surely not meant.
    std::vector<Diagnostic> warnings;
    SourceLocation where;
    Provenance provenance;
};

/// Reads a scene and the files that it names. `overrides` are `PATH=VALUE`. Throws one Error that
/// lists every fault.
Scene load_scene(const std::filesystem::path& path, std::span<const std::string> overrides = {});

}  // namespace mote
