#pragma once

#include "shot/batch/cache_keys.hpp"
#include "shot/batch/gas_caches.hpp"
#include "shot/batch/output_folder.hpp"

namespace mote {

/// The files that a job has to write: all that it asks for or, on resuming, those that are not up to date. Outputs are
/// identified by their indices in the scene.
struct JobPlan {
    /// The outputs to write for one frame.
    struct Entry {
        int frame;
        std::vector<std::size_t> outputs;
        /// A file that holds the frame's particles, if they need not be simulated. It is empty if there are none to
        /// read.
        std::optional<std::filesystem::path> cache{};
        std::vector<GasCache> gas_caches{};  ///< If there is a `cache`, these hold the gases that the outputs draw.
    };

    /// A movie, or an Alembic cache that is made like one, to join once its frames are written.
    struct Movie {
        std::size_t output;
        std::filesystem::path file;
    };

    JobPlan(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder);

    bool is_empty() const { return entries.empty() && movies.empty() && index_outputs.empty(); }
    std::uint64_t files_kept() const {
        return status_counts.contains(FileStatus::up_to_date) ? status_counts.at(FileStatus::up_to_date) : 0;
    }
    /// Returns messages that say how many files are kept, how many are redone, and why.
    std::vector<std::string> notes() const;

    std::vector<Entry> entries;  ///< These are sorted by frame.
    std::vector<Movie> movies;
    std::vector<std::size_t> index_outputs;
    std::map<FileStatus, std::uint64_t> status_counts;  ///< Files are counted only on resuming.

private:
    /// Counts the file in `status_counts`, and returns whether the run may keep it.
    bool check_file(const Job& job, const OutputFolder& folder, const std::filesystem::path& file,
                    const std::function<Digest()>& cache_key);
};

/// Returns name.part.mp4 for name.mp4. A movie of some frames goes there if one of the whole shot exists.
std::filesystem::path partial_movie_path(const Scene::NamedOutput& output);

/// True if the folder has an up-to-date movie of the whole shot, which makes a movie of any part of it needless.
bool has_whole_movie(const Scene::NamedOutput& output, const Job& job, const CacheKeys& cache_keys,
                     const OutputFolder& folder);

/// Returns an output's file for a frame. A movie's frames wait in the metadata folder until they are encoded.
std::filesystem::path frame_file_path(const Scene::NamedOutput& output, int frame);

}  // namespace mote
