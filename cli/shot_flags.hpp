#pragma once

#include "cli/commands.hpp"
#include "shot/run.hpp"

namespace mote {

/// The command-line flags shared by the commands that load a scene. Each command adds the groups that it accepts.
struct ShotFlags {
    std::string scene;
    std::string folder;
    std::optional<std::string> frames;
    std::vector<std::string> only;
    std::vector<std::string> overrides;
    bool preview = false;
    bool guides = false;
    /// True for a wedge, whose preview gets a whole output folder of its own, so the outputs keep their paths.
    bool previews_in_own_folder = false;
    std::string memory;
    int threads = 0;
    BatchOptions options;
    std::string stats;

    /// Adds the scene argument, `-o`, `--frames`, `--only`, `--set`, `--preview` and `--guides`.
    void add_shot_options(CLI::App& command);
    /// Adds `--threads`, `--memory-limit`, `--resume`, `--any-build` and `--overwrite`.
    void add_run_options(CLI::App& command);
    /// Adds `--defer-movies` and `--stats`.
    void add_output_options(CLI::App& command);

    /// Loads the scene with the flags applied. The arguments extend `--set` and, if it is given, `--only`.
    Scene load(const std::vector<std::string>& more_overrides = {},
               const std::vector<std::string>& more_outputs = {}) const;
    std::filesystem::path output_folder() const;
    Job make_job(const Scene& loaded) const;
    /// Runs `work` within `--threads` and `--memory-limit`.
    void run_with_limits(const std::function<void()>& work) const;
    /// Runs the job, shows its progress, and writes the statistics if `--stats` asks for them.
    void run_job(Job job, RunStats& counts) const;
};

void add_set_option(CLI::App& command, std::vector<std::string>& overrides);
void add_memory_option(CLI::App& command, std::string& memory);
void add_any_build_flag(CLI::App& command, BatchOptions& options);
void add_overwrite_flag(CLI::App& command, BatchOptions& options);

}  // namespace mote
