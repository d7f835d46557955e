#pragma once

#include <functional>

#include "shot/run.hpp"

namespace mote {

/// One setting, and the values that it takes.
struct WedgeParameter {
    /// Parses PATH=A,B,C. Commas within brackets or quotes do not separate values. Throws Error if it is malformed.
    explicit WedgeParameter(std::string_view text);

    std::string path;
    std::vector<std::string> values;
};

/// A parameter sweep: one scene, run for every combination of some values.
struct Wedge {
    std::vector<WedgeParameter> parameters;
    std::optional<int> sheet_frame;  ///< The default is the middle one of the frames that are written.
    std::filesystem::path folder;
    std::string title;

    /// Loads the scene with these further overrides. If `--only` is given, `outputs` are added to its list.
    std::function<Scene(const std::vector<std::string>& overrides, const std::vector<std::string>& outputs)> load;
    std::function<Job(const Scene&)> job;
};

/// Checks every variant, runs each into its own folder, and writes contact_sheet.png and wedge.json. A variant that
/// fails does not stop the others, but Error is thrown at the end.
void run_wedge(const Wedge& wedge, RunListener& listener, RunStats& stats);

}  // namespace mote
