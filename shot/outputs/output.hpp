#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/params/registry.hpp"
#include "core/particles/frame.hpp"
#include "core/particles/paint_segment.hpp"
#include "core/runtime/archive.hpp"
#include "io/files/staged_file.hpp"
#include "render/renderer.hpp"
#include "shot/pipeline/stats.hpp"
#include "shot/sequences/frame_path.hpp"
#include "sim/world.hpp"

namespace mote {

/// What an output is given for one frame.
struct WriteContext {
    /// An output with `layers` gets the picture, and a frame without particles.
    const Frame& frame;
    const Image& picture;
    StagedFile& file;
    Timings& timings;  ///< Time that is not charged to anything else counts as writing.
    std::function<void(const std::string&)> warn;
};

/// An output during one run.
class OutputWriter {
public:
    virtual ~OutputWriter() = default;

    /// If its output remembers, it hears of every frame, written or not.
    virtual void accumulate(std::span<const PaintSegment> /*marks*/, double /*time*/) {}
    virtual void add_to(PaintTextures& /*paint_textures*/) const {}
    virtual void write(const WriteContext& context) = 0;
    virtual void serialize(Archive& /*archive*/) {}
};

/// Turns frames into files.
class Output {
public:
    /// Where an output stands in its scene.
    struct BindContext {
        const Fields::ParsedMap& parsed;
        const FramePath& path;
        const EmitterSet& emitters;
        World& world;
        const RenderSetup& render_setup;
    };

    virtual ~Output() = default;
    virtual void declare(Fields& fields) = 0;

    /// With their dots.
    virtual std::vector<std::string_view> extensions() const = 0;
    /// Checks it against its path and the scene, and asks the scene for what it needs.
    virtual void bind(const BindContext& /*context*/) {}
    /// Whether pictures change with it, so that it must follow a run that does not write it.
    virtual bool affects_images() const { return false; }
    /// About how much it carries from frame to frame.
    virtual double state_bytes() const { return 0; }
    bool is_stateful() const { return state_bytes() > 0; }
    /// Whether a file of it gives back all of a Frame, exactly and quickly.
    virtual bool is_lossless_cache() const { return false; }

    /// If so, what it writes for each frame is a part, and `join` makes the file of those.
    virtual bool is_single_file() const { return false; }
    virtual void join(std::size_t /*count*/, const std::function<std::string(std::size_t)>& /*part*/,
                      StagedFile& /*file*/) const {}
    /// Whether `mote render`, which has only a cache, passes over it.
    virtual bool needs_simulation() const { return false; }

    /// Of a file that ties its frames together, if it has one.
    virtual std::optional<std::filesystem::path> index_path(const FramePath& /*frames*/) const { return std::nullopt; }
    virtual void write_index(const FramePath& /*frames*/, StagedFile& /*file*/) const {}

    /// None unless it shows the camera's picture.
    virtual std::optional<AovSet> layers() const { return std::nullopt; }
    /// What it reads of a frame, besides that picture.
    virtual AttributeSet attributes() const { return {}; }
    /// In stops, if it shows that picture through a view.
    virtual std::optional<double> exposure(double /*time*/) const { return std::nullopt; }

    /// What to change if it does not fit in memory.
    virtual std::string_view memory_advice() const {
        return layers() ? "lower 'camera.resolution', raise a look's 'voxel_size', or use fewer particles"
                        : "write fewer 'attributes', or use fewer particles";
    }
    /// Throws Error if it cannot be finished on this machine.
    virtual void check_prerequisites() const {}
    /// The output outlives its writer.
    virtual std::unique_ptr<OutputWriter> make_writer() const = 0;
};

/// An output that remembers nothing from frame to frame.
class StatelessOutput : public Output {
public:
    virtual void write(const WriteContext& context) const = 0;

    std::unique_ptr<OutputWriter> make_writer() const final { return std::make_unique<Forwarder>(*this); }

private:
    class Forwarder : public OutputWriter {
    public:
        explicit Forwarder(const StatelessOutput& output) : output_(output) {}
        void write(const WriteContext& context) override { output_.write(context); }

    private:
        const StatelessOutput& output_;
    };
};

TypeEntry<Output> points_output_type();
TypeEntry<Output> volume_output_type();
TypeEntry<Output> mesh_output_type();
TypeEntry<Output> image_output_type();
TypeEntry<Output> movie_output_type();
TypeEntry<Output> paint_output_type();

inline std::vector<TypeEntry<Output>> output_types() {
    return {points_output_type(), volume_output_type(), mesh_output_type(),
            image_output_type(),  movie_output_type(),  paint_output_type()};
}

}  // namespace mote
