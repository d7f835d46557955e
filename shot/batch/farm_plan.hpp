#pragma once

#include "shot/pipeline/job.hpp"

namespace mote {

/// The unfinished work of a shot, split into chunks of frames for a render farm.
struct FarmPlan {
    struct Chunk {
        std::size_t number;  ///< The index among all of the shot's chunks, from 0.
        std::vector<int> frames;
    };

    /// Chunks get at least `chunk_size` frames, and more if there would be over `max_chunks`.
    FarmPlan(const Job& job, std::size_t chunk_size, std::size_t max_chunks);

    std::vector<int> checkpoints;  ///< The first frames of chunks that still need a checkpoint.
    std::vector<Chunk> chunks;
    std::vector<std::string> movies;  ///< The names of the movie outputs to encode.
    Digest fingerprint;
};

/// Returns a digest of the scene, its files and this build. Farm tasks check it, so that an edit after submission
/// cannot mix two versions of a shot.
Digest fingerprint_of(const Job& job);

}  // namespace mote
