#pragma once

#include "shot/batch/output_folder.hpp"
#include "shot/batch/recipes.hpp"

namespace mote {

/// What a run has to write: all that is ordered, or on resuming, what the folder lacks. Outputs are
/// given by their places in the scene.
struct Agenda {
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

    Agenda(const Order& order, const Recipes& recipes, const OutputFolder& folder);

    bool is_empty() const { return entries.empty() && movies.empty() && indices.empty(); }
    std::uint64_t files_kept() const { return found.contains(Standing::sound) ? found.at(Standing::sound) : 0; }
    /// What is kept, what is redone and why.
    std::vector<std::string> notes() const;

    std::vector<Entry> entries;  ///< In order of frame.
    std::vector<Movie> movies;
    std::vector<std::size_t> indices;
    std::map<Standing, std::uint64_t> found;  ///< Counts of files, on resuming.

private:
    /// Counts the file in `found`, and returns whether the run may keep it.
    bool check_file(const Order& order, const OutputFolder& folder, const std::filesystem::path& file,
                    const std::function<Digest()>& recipe);
};

/// name.part.mp4 for name.mp4: where a movie of some frames goes if there is one of the whole shot.
std::filesystem::path partial_movie_path(const Scene::NamedOutput& output);

/// Whether the folder has the output's movie of the whole shot, which stands for any part of it.
bool holds_whole_movie(const Scene::NamedOutput& output, const Order& order, const Recipes& recipes,
                       const OutputFolder& folder);

/// An output's file for a frame. A movie's frames wait in the bookkeeping folder.
std::filesystem::path file_of(const Scene::NamedOutput& output, int frame);

}  // namespace mote
