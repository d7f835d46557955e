#pragma once

#include "view/session.hpp"
#include "view/sources/file_stamp.hpp"

namespace mote {

/// Loads a session's source, and loads it again whenever one of its files changes. It compares the files' stamps
/// many times a second, which also works on network file systems, where nothing tells of a change.
class InputWatcher {
public:
    /// Loads a source. It is given the last good one, or null, and the sequence that the artist has chosen.
    using Load = std::function<std::shared_ptr<const Source>(const Source* previous, const std::string& sequence)>;

    InputWatcher(const std::filesystem::path& path, Load load, Session& session, ViewResources& resources);

private:
    using Stamps = std::map<std::filesystem::path, FileStamp>;

    void watch(const std::stop_token& stop);
    void load(const std::stop_token& stop, const std::string& sequence);
    void watch_files(const std::vector<std::filesystem::path>& files, std::chrono::nanoseconds load_began,
                     bool keeps_others);

    Load load_;
    Session& session_;
    ViewResources& resources_;

    std::mutex mutex_;
    Stamps loaded_;  // As the files were when the last load began.
    std::optional<SteadyClock::time_point> retry_due_ = SteadyClock::time_point();
    std::atomic<bool> is_loading_ = false;
    std::jthread loader_, watcher_;
};

}  // namespace mote
