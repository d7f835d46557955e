#pragma once

#include <set>

#include "io/files/checkpoint_file.hpp"
#include "shot/batch/cache_keys.hpp"
#include "shot/batch/output_folder.hpp"

namespace mote {

/// The checkpoints of one simulation in an output folder. Each is a file for the simulation and one
/// for each output that remembers, so runs that write different outputs can share them.
class CheckpointStore {
public:
    using Frames = std::set<std::int64_t>;

    CheckpointStore(const Scene& scene, const CacheKeys& cache_keys, const OutputFolder& folder);

    /// Those that seem to have one.
    Frames frames() const { return frames_in(path_); }
    /// Its files, checked, in the order that `save` takes; none if one is missing or from another
    /// build. Throws Error if one is damaged.
    std::vector<std::unique_ptr<CheckpointFile>> open(std::int64_t frame) const;
    bool has_valid(std::int64_t frame) const;

    /// `keepers` has the simulation's, and then those of the scene's outputs that remember.
    void save(std::int64_t frame, std::span<const Serializer> serializers) const;
    /// Exempts one from thinning.
    void pin(std::int64_t frame) const;

    /// Removes all but a few of these: the last two, and others that are spread evenly.
    void prune(Frames frames) const;
    /// Removes those of other simulations, unless their shot is longer or they lie beyond the end of this one.
    void remove_others() const;

private:
    static Frames frames_in(const std::filesystem::path& path);
    std::filesystem::path file_at(std::int64_t frame, std::string_view part) const;

    const OutputFolder& folder_;
    std::filesystem::path path_;
    std::vector<Digest> parts_;
    FrameRange shot_;
};

/// Says when a checkpoint is worth its time.
class CheckpointTimer {
public:
    explicit CheckpointTimer(std::optional<double> interval) : interval_(interval) {}

    /// Times are the run's, in seconds. `size` is any count that the cost grows with.
    bool is_due(double now, double size) const;
    bool is_affordable(double now, double size) const;
    void record_attempt(double now) { last_ = now; }
    void record_save(double began, double now, double size);

private:
    std::optional<double> interval_;
    double last_ = 0;
    double seconds_per_particle_ = 2e-7;  // Until one has been timed: a particle, at 400 MB a second.
};

}  // namespace mote
