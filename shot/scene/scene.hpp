#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "render/renderer.hpp"
#include "shot/outputs/output.hpp"
#include "shot/scene/particle_edit.hpp"
#include "shot/scene/provenance.hpp"
#include "shot/sequences/frame_path.hpp"
#include "sim/world.hpp"

namespace mote {

/// A loaded scene file: what to simulate, how to render it, and which outputs to write.
struct Scene {
    /// An output, with its name, its destination and its role in this run.
    struct NamedOutput {
        std::string name;
        std::shared_ptr<const Output> output;
        FramePath path;
        EmitterSet emitters;
        SourceLocation where;
        Digest settings;
        ParticleEdit edit{};
        bool is_written = true;
        std::optional<int> only_frame{};
        std::optional<FramePath> final_path{};  ///< In a preview, this is the path that the scene gives.

        /// True if its files give back all the particles, exactly and quickly.
        bool is_whole_cache() const { return output->is_lossless_cache() && emitters.is_all() && !edit; }
        /// Returns the path of the index file that ties the frames together, if there is one.
        std::optional<std::filesystem::path> index_path() const { return output->index_path(path); }
    };

    World world;
    RenderSetup render_setup;
    std::map<std::size_t, ParticleEdit> look_edits;  ///< For the looks that have any, by their index in `render_setup`.
    std::vector<NamedOutput> outputs;
    std::vector<NamedOutput> omitted_outputs;  ///< The outputs that `--only` or a replay has left out.
    /// The outlines that `--guides` draws: emitters, colliders and the regions of forces.
    std::vector<Guide> guides;
    /// Warnings of settings that are valid but probably unintended.
    std::vector<Diagnostic> warnings;
    SourceLocation where;
    Provenance provenance;

    /// Returns the display settings of the first output that has any, or null.
    const DisplaySettings* display() const {
        const auto found =
            std::ranges::find_if(outputs, [](const NamedOutput& named) { return named.output->display() != nullptr; });
        return found != outputs.end() ? found->output->display() : nullptr;
    }
};

/// Reads a scene and the files that it names. `overrides` are `PATH=VALUE`. Throws one Error that lists every problem.
Scene load_scene(const std::filesystem::path& path, std::span<const std::string> overrides = {});

/// Works like `load_scene`, for the text of a scene whose paths are relative to the working folder.
Scene parse_scene(std::string_view text);

}  // namespace mote
