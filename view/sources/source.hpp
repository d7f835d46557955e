#pragma once

#include "view/pictures/viewport.hpp"
#include "view/sources/simulation_cache.hpp"

namespace mote {

/// What the viewer shows: one saved version of a scene, or one sequence of files. Any thread may call it.
class Source {
public:
    struct Outline {
        std::vector<int> frames;  ///< In rising order, and never empty.
        double fps;
        std::vector<std::string> layers;
        bool is_flat = false;     ///< True for finished images, which have no viewpoint and only full quality.
        bool has_camera = false;  ///< True if the shot has one of its own.
        std::vector<std::string> sequences{};
        std::string sequence{};
        std::vector<Diagnostic> warnings{};
    };

    virtual ~Source() = default;

    virtual const Outline& outline() const = 0;
    /// Returns the files and folders whose change makes it out of date.
    virtual std::vector<std::filesystem::path> inputs() const = 0;
    /// Returns a text that changes whenever the pictures of a frame may.
    virtual std::string key_of(int frame) const = 0;
    /// Returns null if its frames need no simulating.
    virtual std::shared_ptr<SimulationCache> simulation() const { return nullptr; }

    /// Returns nothing if the simulation does not hold the frame.
    virtual std::optional<Rendering> render(const PictureRequest& request, const ProgressHandler& progress) const = 0;
    /// Returns null if there are none to be had just now.
    virtual std::shared_ptr<const AttributeTable> particles(int frame) const = 0;
    virtual std::vector<GuideLine> guides(int frame, const CameraView& view) const = 0;
};

/// Loads a scene. It goes on with the simulation of `previous`, which may be null, if nothing that decides that has
/// changed.
std::shared_ptr<const Source> load_scene_source(const std::filesystem::path& path,
                                                std::span<const std::string> overrides, const Source* previous,
                                                ViewResources& resources);

/// Lists the sequences of a folder, a pattern or a file, and opens the named one, or else the first. `fps` overrides
/// the files' own.
std::shared_ptr<const Source> load_file_source(const std::filesystem::path& path, const std::string& sequence,
                                               std::optional<double> fps, const Source* previous);

}  // namespace mote
