#pragma once

#include "view/schedule.hpp"

namespace mote {

/// All that the page is told.
struct SessionState {
    /// A picture that the page can fetch.
    struct Listed {
        int frame;
        std::uint64_t id;
        Quality quality;
    };
    /// The picture that is being rendered.
    struct Work {
        int frame;
        Quality quality;
        double share = 0;  ///< How much of its present stage is done.
    };

    std::uint64_t revision = 0;
    std::shared_ptr<const Source> source;  ///< Null until one has loaded.
    bool is_loading = false;
    Controls controls;
    std::vector<Listed> pictures, before;
    /// The newest picture made for the playhead. It may be from a camera that has moved on, or of an earlier frame
    /// that the simulation has passed on its way.
    std::optional<Listed> latest;
    std::optional<Work> work;
    std::vector<int> failed;  ///< The frames that could not be rendered, apart from those that could not be simulated.
    SimulationCache::Status simulation;
    std::vector<Diagnostic> errors;
};

/// One running viewer: its source, the artist's controls, and the thread that renders what they call for.
/// Any thread may call its methods.
class Session {
public:
    Session(ViewResources& resources, Controls controls);

    void begin_loading();
    void set_source(std::shared_ptr<const Source> source);
    /// Keeps the last good source and its pictures.
    void set_load_errors(std::vector<Diagnostic> errors);
    void set_controls(Controls controls);

    std::shared_ptr<const Source> source() const;
    Controls controls() const;
    SessionState state() const;
    /// Returns a copy, or nothing if the picture has been replaced or dropped.
    std::optional<Picture> picture(std::uint64_t id) const;
    /// Encodes the picture if need be. Returns null if it cannot be shown so.
    std::shared_ptr<const std::string> jpeg(std::uint64_t id, const Display& display);

private:
    /// The task under way.
    struct Running {
        PictureTask task;
        std::stop_source cancellation{};
        double share = 0;
    };

    void serve(const std::stop_token& stop);
    std::optional<PictureTask> stand_in_task(const Schedule& schedule);
    void render(const PictureTask& task, bool is_stand_in, std::unique_lock<std::mutex>& lock);
    void make_room();
    void report_progress(double share);
    void settle_controls();
    void abandon_task();
    Scheduler scheduler() const;
    PicturePtr find(std::uint64_t id) const;

    ViewResources& resources_;
    mutable std::mutex mutex_;
    std::shared_ptr<const Source> source_;
    bool is_loading_ = true;
    std::vector<Diagnostic> load_errors_;
    Controls controls_;
    PictureCache pictures_;
    PicturePtr latest_;
    std::uint64_t last_id_ = 0;
    std::map<int, std::vector<Diagnostic>> render_errors_;
    std::optional<Running> running_;
    SteadyClock::time_point stand_in_due_, progress_due_;
    std::jthread thread_;
};

}  // namespace mote
