#pragma once

#include <functional>

#include "shot/run.hpp"

namespace mote {

/// One setting, and the values that it takes.
struct WedgeParameter {
    /// Reads PATH=A,B,C. Commas within brackets or quotes part nothing. Throws Error.
    explicit WedgeParameter(std::string_view text);

    std::string path;
    std::vector<std::string> values;
};

/// A scene, run for every combination of some values.
struct Wedge {
    std::vector<WedgeParameter> parameters;
    std::optional<int> sheet_frame;  ///< By default the middle one of those that are written.
    std::filesystem::path folder;
    std::string title;

    /// The scene with these further overrides, and these further outputs if some are picked.
    std::function<Scene(const std::vector<std::string>& overrides, const std::vector<std::string>& outputs)> load;
    std::function<Job(const Scene&)> job;
};

/// Checks every variant, runs each into its own folder, and writes contact_sheet.png and
/// wedge.json. A variant that fails does not stop the others; then, in the end, it throws Error.
void run_wedge(const Wedge& wedge, RunListener& listener, RunStats& stats);

}  // namespace mote
