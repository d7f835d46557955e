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

class AlembicWriter;
class DisplaySettings;

/// What an output is given for one frame.
struct WriteContext {
    /// An output with `layers` gets the rendered image in `picture`, and a frame without particles.
    const Frame& frame;
    const Image& picture;
    StagedFile& file;
    Timings& timings;  ///< Time that is not charged to anything else counts as writing.
    std::function<void(const std::string&)> warn;
    AlembicWriter* alembic = nullptr;  ///< If this is set, it takes the frame in place of `file`.
};

/// Writes an output's files during one run, and holds any state that lasts from frame to frame.
class OutputWriter {
public:
    virtual ~OutputWriter() = default;

    /// For a stateful output, this is called after every simulated frame, whether or not that frame is written.
    virtual void accumulate(std::span<const PaintSegment> /*marks*/, double /*time*/) {}
    virtual void add_to(PaintTextures& /*paint_textures*/) const {}
    virtual void write(const WriteContext& context) = 0;
    virtual void serialize(Archive& /*archive*/) {}
};

/// One entry of a scene's `outputs`: the settings for turning frames into files of some kind.
class Output {
public:
    /// The parts of the scene that an output is bound to.
    struct BindContext {
        const Fields::ParsedMap& parsed;
        const FramePath& path;
        const EmitterSet& emitters;
        World& world;
        const RenderSetup& render_setup;
    };

    virtual ~Output() = default;
    virtual void declare(Fields& fields) = 0;

    /// Returns the file extensions that the output accepts, with their dots.
    virtual std::vector<std::string_view> extensions() const = 0;
    /// Checks the output against its path and the scene, and asks the scene for what it needs.
    virtual void bind(const BindContext& /*context*/) {}
    /// True if the output changes rendered images, so that it must accumulate even in a run that does not write it.
    virtual bool affects_images() const { return false; }
    /// Estimates the size of the state that the output carries from frame to frame.
    virtual double state_bytes() const { return 0; }
    bool is_stateful() const { return state_bytes() > 0; }
    /// True if the output's files give back a whole Frame, exactly and quickly.
    virtual bool is_lossless_cache() const { return false; }

    /// Returns the gas that it writes, if it is a gas's cache.
    virtual std::optional<std::size_t> gas() const { return std::nullopt; }

    /// Returns the index of the look whose particles it writes, if it names one.
    virtual std::optional<std::size_t> look() const { return std::nullopt; }

    /// Whether it can write a frame that holds only a window of its rows at a time.
    virtual bool can_stream() const { return false; }

    /// True if all frames go into one file. The writer then writes a part per frame, and `join` combines the parts.
    virtual bool is_single_file() const { return false; }
    /// Calls its second argument with the file of the part that its first counts to, and checks that part afterward.
    using PartReader = std::function<void(std::size_t, const std::function<void(const std::filesystem::path&)>&)>;
    virtual void join(std::span<const int> /*frames*/, const PartReader& /*read_part*/, StagedFile& /*file*/) const {}
    /// False if a part, which has passed its own checksum, refers to data that is lost or damaged.
    virtual bool is_part_intact(const std::filesystem::path& /*part*/) const { return true; }
    /// Returns how many frames such a file holds. Throws Error if it is damaged.
    virtual std::size_t frames_in(const std::filesystem::path& /*file*/) const { return 0; }
    /// True if the output cannot be made from a cache, so that `mote render` skips it.
    virtual bool needs_simulation() const { return false; }

    /// Returns the path of the index file that ties the frames together, such as a USD stage, if there is one.
    virtual std::optional<std::filesystem::path> index_path(const FramePath& /*frames*/) const { return std::nullopt; }
    virtual void write_index(const FramePath& /*frames*/, StagedFile& /*file*/) const {}

    /// Returns the AOVs that the output needs, or nothing if it does not use the rendered image.
    virtual std::optional<AovSet> layers() const { return std::nullopt; }
    /// Returns the particle attributes that the output reads, apart from those needed for rendering.
    virtual AttributeSet attributes() const { return {}; }
    /// Returns how the output shows the rendered image, if it passes that through a view transform.
    virtual const DisplaySettings* display() const { return nullptr; }

    /// Returns a text that stands for what, besides its settings and the frame, decides its files. It is usually empty.
    virtual std::string loaded_identity() const { return ""; }
    /// Tells the user what to change if the output does not fit in memory.
    virtual std::string_view memory_advice() const {
        return layers() ? "lower 'camera.resolution' or 'render.samples', write fewer 'layers', raise a look's "
                          "'voxel_size', or use fewer particles"
                        : "write fewer 'attributes', or use fewer particles";
    }
    /// Throws Error if this machine lacks something that the output needs, such as ffmpeg.
    virtual void check_prerequisites() const {}
    /// The output must outlive its writer.
    virtual std::unique_ptr<OutputWriter> make_writer() const = 0;
};

/// An output that keeps no state from frame to frame.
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
TypeEntry<Output> gas_output_type();
TypeEntry<Output> mesh_output_type();
TypeEntry<Output> instances_output_type();
TypeEntry<Output> image_output_type();
TypeEntry<Output> movie_output_type();
TypeEntry<Output> paint_output_type();

inline std::vector<TypeEntry<Output>> output_types() {
    return {points_output_type(),    volume_output_type(), gas_output_type(),   mesh_output_type(),
            instances_output_type(), image_output_type(),  movie_output_type(), paint_output_type()};
}

}  // namespace mote
