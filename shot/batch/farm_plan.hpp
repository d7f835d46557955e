#pragma once

#include "shot/pipeline/job.hpp"

namespace mote {

/// What is left of a shot, as work for several machines.
struct FarmPlan {
    struct Chunk {
        std::size_t number;  ///< Among all of the shot's, from 0.
        std::vector<int> frames;
    };

    /// Chunks get at least `chunk_size` frames, and more if there would be over `max_chunks`.
    FarmPlan(const Job& job, std::size_t chunk_size, std::size_t max_chunks);

    std::vector<int> checkpoints;  ///< The frames at which chunks start, and which have none.
    std::vector<Chunk> chunks;
    std::vector<std::string> movies;  ///< The names of those to join.
    Digest fingerprint;
};

/// Of the scene, its files and this build. Jobs check it, so that an edit cannot mix two shots.
Digest fingerprint_of(const Job& job);

}  // namespace mote
