#pragma once

#include <set>

#include "io/files/checkpoint_file.hpp"
#include "shot/batch/cache_keys.hpp"
#include "shot/batch/output_folder.hpp"

namespace mote {

/// The checkpoints of one simulation in an output folder. A checkpoint is one file for the simulation and one for each
/// stateful output, so runs that write different outputs can share checkpoints.
class CheckpointStore {
public:
    using Frames = std::set<std::int64_t>;

    CheckpointStore(const Scene& scene, const CacheKeys& cache_keys, const OutputFolder& folder);

    /// Returns the frames that have checkpoint files, without validating them.
    Frames frames() const { return frames_in(path_); }
    /// Opens and validates a checkpoint's files, in the order that `save` takes. Returns none if one is missing or from
    /// another build. Throws Error if one is damaged.
    std::vector<std::unique_ptr<CheckpointFile>> open(std::int64_t frame) const;
    bool has_valid(std::int64_t frame) const;

    /// `serializers` holds the simulation's serializer, and then those of the scene's stateful outputs.
    void save(std::int64_t frame, std::span<const Serializer> serializers) const;
    /// Exempts a frame's checkpoint from pruning.
    void pin(std::int64_t frame) const;

    /// Removes the unpinned checkpoints of these frames, except the last two and a few that are spread evenly.
    void prune(Frames frames) const;
    /// Removes other simulations' checkpoints, unless their shot is longer or they lie beyond the end of this one.
    void remove_others() const;

private:
    static Frames frames_in(const std::filesystem::path& path);
    std::filesystem::path file_at(std::int64_t frame, std::string_view part) const;

    const OutputFolder& folder_;
    std::filesystem::path path_;
    std::vector<Digest> parts_;
    FrameRange shot_;
};

/// Decides when to write a checkpoint: at a fixed interval, or as often as its measured cost allows.
class CheckpointTimer {
public:
    explicit CheckpointTimer(std::optional<double> interval) : interval_(interval) {}

    /// Times are in seconds since the run began. `size` is the amount of state, counted in particles.
    bool is_due(double now, double size) const;
    bool is_affordable(double now, double size) const;
    void record_attempt(double now) { last_ = now; }
    void record_save(double began, double now, double size);

private:
    std::optional<double> interval_;
    double last_ = 0;
    double seconds_per_particle_ = 2e-7;  // This guess (400 MB/s) holds until a save has been timed.
};

}  // namespace mote
