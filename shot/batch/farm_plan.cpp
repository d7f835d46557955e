#include "shot/batch/farm_plan.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "shot/batch/checkpoint_store.hpp"
#include "shot/batch/job_plan.hpp"

namespace mote {

FarmPlan::FarmPlan(const Job& job, std::size_t chunk_size, std::size_t max_chunks) {
    const OutputFolder folder(job.folder, job.options.accepts_any_build);
    const CacheKeys cache_keys(job);
    const JobPlan plan(job, cache_keys, folder);
    const CheckpointStore saved(job.scene, cache_keys, folder);
    fingerprint = cache_keys.fingerprint();
    for (const JobPlan::Movie& movie : plan.movies) movies.push_back(job.scene.outputs[movie.output].name);

    // Chunk boundaries do not depend on what is missing, so that a second plan finds the first one's checkpoints.
    const std::vector<int> frames = job.frames.list();
    chunk_size = std::max(chunk_size, chunk_count(frames.size(), max_chunks));
    std::set<int> starts;
    for (const JobPlan::Entry& entry : plan.entries) {
        const auto place = static_cast<std::size_t>(std::ranges::lower_bound(frames, entry.frame) - frames.begin());
        const std::size_t number = place / chunk_size;
        if (chunks.empty() || chunks.back().number != number) chunks.push_back({number, {}});
        chunks.back().frames.push_back(entry.frame);
        if (!entry.cache) starts.insert(frames[number * chunk_size]);
    }
    std::ranges::copy_if(starts, std::back_inserter(checkpoints), [&](int frame) { return !saved.has_valid(frame); });
    // Any run writes the index files, so one frame suffices if only they are missing.
    if (chunks.empty() && !plan.index_outputs.empty()) chunks.push_back({0, {frames.front()}});
}

Digest fingerprint_of(const Job& job) { return CacheKeys(job).fingerprint(); }

}  // namespace mote
