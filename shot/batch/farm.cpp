#include "shot/batch/farm.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "shot/batch/agenda.hpp"
#include "shot/batch/checkpoints.hpp"

namespace mote {

FarmPlan::FarmPlan(const Order& order, std::size_t chunk_size, std::size_t most_chunks) {
    const OutputFolder folder(order.folder, order.options.accepts_any_build);
    const Recipes recipes(order);
    const Agenda agenda(order, recipes, folder);
    const Checkpoints saved(order.scene, recipes, folder);
    fingerprint = recipes.of_everything();
    for (const Agenda::Movie& movie : agenda.movies) movies.push_back(order.scene.outputs[movie.output].name);

    // Chunks keep their places whatever is missing, so that a second plan finds the first one's checkpoints.
    const std::vector<int> frames = order.frames.list();
    chunk_size = std::max(chunk_size, chunk_count(frames.size(), most_chunks));
    std::set<int> starts;
    for (const Agenda::Entry& entry : agenda.entries) {
        const auto place = static_cast<std::size_t>(std::ranges::lower_bound(frames, entry.frame) - frames.begin());
        const std::size_t number = place / chunk_size;
        if (chunks.empty() || chunks.back().number != number) chunks.push_back({number, {}});
        chunks.back().frames.push_back(entry.frame);
        if (!entry.cache) starts.insert(frames[number * chunk_size]);
    }
    std::ranges::copy_if(starts, std::back_inserter(checkpoints), [&](int frame) { return !saved.holds(frame); });
    // Any run writes the indices.
    if (chunks.empty() && !agenda.indices.empty()) chunks.push_back({0, {frames.front()}});
}

Digest fingerprint_of(const Order& order) { return Recipes(order).of_everything(); }

}  // namespace mote
