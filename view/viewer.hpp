#pragma once

#include "view/input_watcher.hpp"
#include "view/server/server.hpp"

namespace mote {

/// What `mote view` is asked to show, and how.
struct ViewOptions {
    std::filesystem::path path;  ///< A scene, or else a folder, a sequence or a file to play.
    std::vector<std::string> overrides{};
    std::optional<int> frame{};
    std::optional<double> fps{};
    int port = 0;
    int threads = 0;
};

/// A running viewer. It works on threads of its own, and writes no file.
class Viewer {
public:
    /// Throws Error if the path does not exist, an option does not apply to it, or the port is taken. Faults within
    /// the files are shown in the page.
    explicit Viewer(const ViewOptions& options);

    std::string address() const { return server_.address(); }

private:
    InputWatcher::Load loader_for(const ViewOptions& options);

    MemoryWatchdog watchdog_;
    ViewResources resources_;
    InputWatcher::Load load_;
    Session session_;
    ViewServer server_;
    InputWatcher watcher_;
};

}  // namespace mote
