#pragma once

#include <map>
#include <thread>

#include "shot/scene/scene.hpp"
#include "view/resources.hpp"

namespace mote {

class Simulation;

/// All that any look could draw of one frame.
struct SimulatedFrame {
    Frame frame;
    std::map<std::uint32_t, Bitmap> paint;  ///< The textures that show on colliders, by collider index.
    double bytes;
};

/// Simulates a scene on a thread of its own, as far as is asked, and keeps the frames nearest to the playhead that fit
/// the budget. For a frame that it has dropped, it starts again from the beginning.
class SimulationCache {
public:
    struct Demand {
        int playhead = 0;
        std::optional<int> needed{};
        bool may_run_ahead = false;  ///< True if it may go on to further frames, while they fit.

        friend bool operator==(const Demand&, const Demand&) = default;
    };
    struct Status {
        std::vector<int> held{};
        std::optional<int> reached{};  ///< The last frame to be simulated, which may lie in the preroll.
        std::size_t counted = 0;       ///< How many of the shot's frames have been simulated at all.
        std::uint64_t steps = 0;       ///< The frames simulated so far, with any that were done again.
        bool is_busy = false;
        std::optional<int> failed_at{};  ///< The first frame that cannot be had.
        std::vector<Diagnostic> errors{}, warnings{};
    };
    /// The living particles of an emitter, or the voxels of a gas, on each frame from the shot's first.
    struct Series {
        std::string name;
        bool is_gas;
        std::vector<std::uint64_t> counts{};
    };

    /// `key` is the digest of all that decides the frames.
    SimulationCache(std::shared_ptr<const Scene> scene, Digest key, ViewResources& resources);

    const Digest& key() const { return key_; }
    void set_demand(const Demand& demand);
    /// Abandons the step under way, and takes no more.
    void cancel() { thread_.request_stop(); }

    /// Returns null unless the frame is held.
    std::shared_ptr<const SimulatedFrame> find(int frame) const;
    Status status() const;
    std::vector<Series> series() const;

private:
    struct Run;

    void serve(const std::stop_token& stop);
    bool lacks_needed() const;
    bool has_work(const Run* run) const;
    void start(std::unique_ptr<Run>& run);
    void step(Run& run);
    void count(const Simulation& simulation);
    /// True if the budget holds a few frames. Otherwise only those that are asked for are copied out of the simulation.
    bool has_room() const;
    bool is_pinned(int frame) const;
    void fail(const std::exception& failure, int frame);
    void drop_far_frames();

    std::shared_ptr<const Scene> scene_;
    Digest key_;
    ViewResources& resources_;

    mutable std::mutex mutex_;
    std::condition_variable_any demand_changed_;
    Demand demand_;
    std::map<int, std::shared_ptr<const SimulatedFrame>> frames_;
    double bytes_ = 0, last_frame_bytes_ = 0;
    Status status_;
    std::vector<Series> series_;
    std::jthread thread_;
};

}  // namespace mote
