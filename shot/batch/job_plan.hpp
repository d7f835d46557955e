#pragma once

#include "shot/batch/cache_keys.hpp"
#include "shot/batch/output_folder.hpp"

namespace mote {

/// What a run has to write: all that is ordered, or on resuming, what the folder lacks. Outputs are
/// given by their places in the scene.
struct JobPlan {
    struct Entry {
        int frame;
        std::vector<std::size_t> outputs;
        /// A file that holds the frame's particles, if they need not be simulated.
        std::optional<std::filesystem::path> cache{};
    };

    struct Movie {
        std::size_t output;
        std::filesystem::path file;
    };

    JobPlan(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder);

    bool is_empty() const { return entries.empty() && movies.empty() && index_outputs.empty(); }
    std::uint64_t files_kept() const {
        return status_counts.contains(FileStatus::up_to_date) ? status_counts.at(FileStatus::up_to_date) : 0;
    }
    /// What is kept, what is redone and why.
    std::vector<std::string> notes() const;

    std::vector<Entry> entries;  ///< In order of frame.
    std::vector<Movie> movies;
    std::vector<std::size_t> index_outputs;
    std::map<FileStatus, std::uint64_t> status_counts;  ///< Counts of files, on resuming.

private:
    /// Counts the file in `found`, and returns whether the run may keep it.
    bool check_file(const Job& job, const OutputFolder& folder, const std::filesystem::path& file,
                    const std::function<Digest()>& cache_key);
};

/// name.part.mp4 for name.mp4: where a movie of some frames goes if there is one of the whole shot.
std::filesystem::path partial_movie_path(const Scene::NamedOutput& output);

/// Whether the folder has the output's movie of the whole shot, which stands for any part of it.
bool has_whole_movie(const Scene::NamedOutput& output, const Job& job, const CacheKeys& cache_keys,
                     const OutputFolder& folder);

/// An output's file for a frame. A movie's frames wait in the bookkeeping folder.
std::filesystem::path frame_file_path(const Scene::NamedOutput& output, int frame);

}  // namespace mote
