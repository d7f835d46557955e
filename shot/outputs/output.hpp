#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/archive.hpp"
#include "core/frame.hpp"
#include "core/mark.hpp"
#include "core/params/registry.hpp"
#include "io/staged_file.hpp"
#include "render/renderer.hpp"
#include "shot/frame_path.hpp"
#include "shot/stats.hpp"
#include "sim/world.hpp"

namespace mote {

/// What an output is given for one frame.
struct OutputJob {
    /// An output with `layers` gets the picture, and a frame without particles.
    const Frame& frame;
    const Image& picture;
    StagedFile& file;
    Timings& timings;  ///< Time that is not charged to anything else counts as writing.
    std::function<void(const std::string&)> warn;
};

/// An output during one run.
class Writer {
public:
    virtual ~Writer() = default;

    /// If its output remembers, it hears of every frame, written or not.
    virtual void follow(std::span<const Mark> /*marks*/, double /*time*/) {}
    virtual void add_to(Paintwork& /*paintwork*/) const {}
    virtual void write(const OutputJob& job) = 0;
    virtual void keep(Archive& /*archive*/) {}
};

/// Turns frames into files.
class Output {
public:
    /// Where an output stands in its scene.
    struct Setting {
        const Fields::Given& given;
        const FramePath& path;
        const EmitterSet& emitters;
        World& world;
        const Studio& studio;
    };

    virtual ~Output() = default;
    virtual void declare(Fields& fields) = 0;

    /// With their dots.
    virtual std::vector<std::string_view> extensions() const = 0;
    /// Checks it against its path and the scene, and asks the scene for what it needs.
    virtual void fit(const Setting& /*setting*/) {}
    /// Whether pictures change with it, so that it must follow a run that does not write it.
    virtual bool shows_in_pictures() const { return false; }
    /// About how much it carries from frame to frame.
    virtual double remembered_bytes() const { return 0; }
    bool remembers() const { return remembered_bytes() > 0; }
    /// Whether a file of it gives back all of a Frame, exactly and quickly.
    virtual bool holds_whole_frames() const { return false; }

    /// If so, what it writes for each frame is a part, and `join` makes the file of those.
    virtual bool is_one_file() const { return false; }
    virtual void join(std::size_t /*count*/, const std::function<std::string(std::size_t)>& /*part*/,
                      StagedFile& /*file*/) const {}
    /// Whether `mote render`, which has only a cache, passes over it.
    virtual bool needs_simulation() const { return false; }

    /// Of a file that ties its frames together, if it has one.
    virtual std::optional<std::filesystem::path> index_path(const FramePath& /*frames*/) const { return std::nullopt; }
    virtual void write_index(const FramePath& /*frames*/, StagedFile& /*file*/) const {}

    /// None unless it shows the camera's picture.
    virtual std::optional<Layers> layers() const { return std::nullopt; }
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
    virtual void check_machine() const {}
    /// The output outlives its writer.
    virtual std::unique_ptr<Writer> start() const = 0;
};

/// An output that remembers nothing from frame to frame.
class FrameOutput : public Output {
public:
    virtual void write(const OutputJob& job) const = 0;

    std::unique_ptr<Writer> start() const final { return std::make_unique<Forwarder>(*this); }

private:
    class Forwarder : public Writer {
    public:
        explicit Forwarder(const FrameOutput& output) : output_(output) {}
        void write(const OutputJob& job) override { output_.write(job); }

    private:
        const FrameOutput& output_;
    };
};

Type<Output> points_output_type();
Type<Output> volume_output_type();
Type<Output> mesh_output_type();
Type<Output> image_output_type();
Type<Output> movie_output_type();
Type<Output> paint_output_type();

inline std::vector<Type<Output>> output_types() {
    return {points_output_type(), volume_output_type(), mesh_output_type(),
            image_output_type(),  movie_output_type(),  paint_output_type()};
}

}  // namespace mote
