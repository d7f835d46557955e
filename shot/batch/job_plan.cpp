#include "shot/batch/job_plan.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

std::vector<const Scene::NamedOutput*> outputs_of(const JobPlan::Entry& entry, const Job& job) {
    std::vector<const Scene::NamedOutput*> outputs;
    outputs.reserve(entry.outputs.size());
    for (const std::size_t i : entry.outputs) outputs.push_back(&job.scene.outputs[i]);
    return outputs;
}

/// Finds up-to-date lossless caches of this frame among the scene's own outputs. After a change of light or look,
/// reading them saves simulating again.
void find_reusable_caches(JobPlan::Entry& entry, const Job& job, const CacheKeys& cache_keys,
                          const OutputFolder& folder) {
    const std::vector<Scene::NamedOutput>& outputs = job.scene.outputs;
    const auto needs_simulation = [&](std::size_t i) { return outputs[i].output->needs_simulation(); };
    const auto shows_paint = [](const Scene::NamedOutput& named) { return named.output->affects_images(); };
    if (std::ranges::any_of(entry.outputs, needs_simulation) || std::ranges::any_of(outputs, shows_paint)) return;
    const auto find = [&](auto is_suitable) -> std::optional<std::filesystem::path> {
        for (const Scene::NamedOutput& named : outputs) {
            if (!is_suitable(named)) continue;
            for (const FramePath& path : {named.path, named.final_path.value_or(named.path)}) {
                if (folder.is_up_to_date(path.at(entry.frame), cache_keys.frame_key(named, entry.frame)))
                    return folder / path.at(entry.frame);
            }
        }
        return std::nullopt;
    };
    std::vector<GasCache> gases = gases_drawn_by(job.scene, outputs_of(entry, job));
    for (GasCache& gas : gases) {
        const auto file = find([&](const Scene::NamedOutput& named) { return holds_gas(named, gas); });
        // A retimed frame's velocities have been scaled, which cannot be undone exactly.
        if (!file || job.scene.world.clock.speed_at(entry.frame) != 1) return;
        gas.file = *file;
    }
    entry.cache = job.scene.world.emitters.empty() && !gases.empty()
                      ? std::filesystem::path()
                      : find(std::mem_fn(&Scene::NamedOutput::is_whole_cache));
    if (entry.cache) entry.gas_caches = std::move(gases);
}

void find_replayed_caches(JobPlan::Entry& entry, const Job& job) {
    entry.cache = job.replay->source->files().at(entry.frame);
    entry.gas_caches = find_replayed_gases(job, outputs_of(entry, job), entry.frame);
    std::error_code ignored;
    if (std::ranges::any_of(entry.gas_caches, [&](const GasCache& gas) {
            return std::filesystem::equivalent(gas.file, *entry.cache, ignored);
        })) {
        if (!job.scene.world.emitters.empty())
            throw Error("{}: holds a gas, not the scene's particles; name their cache, and the gas is found beside it",
                        entry.cache->string());
        entry.cache->clear();
    }
}

/// Returns where to write a movie. An existing movie that is not recorded as partial counts as the whole shot's, and a
/// partial one never replaces it.
std::filesystem::path movie_path(const Scene::NamedOutput& named, const Job& job, const OutputFolder& folder) {
    const std::filesystem::path path = named.path.at(0);
    const bool has_whole = folder.has(path) && !folder.record_of(path).is_partial;
    return has_whole && !job.has_all_frames() ? partial_movie_path(named) : path;
}

}  // namespace

std::filesystem::path partial_movie_path(const Scene::NamedOutput& output) {
    std::filesystem::path path = output.path.at(0);
    return path.replace_extension(".part" + path.extension().string());
}

bool has_whole_movie(const Scene::NamedOutput& output, const Job& job, const CacheKeys& cache_keys,
                     const OutputFolder& folder) {
    try {
        return folder.has(output.path.at(0)) &&
               folder.is_up_to_date(output.path.at(0),
                                    cache_keys.movie_key(output, FrameSelection(job.scene.world.clock.frames)));
    } catch (const std::runtime_error&) {  // The other frames' inputs need not be there.
        return false;
    }
}

std::filesystem::path frame_file_path(const Scene::NamedOutput& output, int frame) {
    if (!output.output->is_single_file()) return output.path.at(frame);
    return std::filesystem::path(metadata_folder) / "movies" / digest_of(output.path.text()) /
           fmt::format("{}{}", frame, output.output->layers() ? ".png" : output.path.extension());
}

bool JobPlan::check_file(const Job& job, const OutputFolder& folder, const std::filesystem::path& file,
                         const std::function<Digest()>& cache_key) {
    if (!job.options.resumes) return false;
    const FileStatus status = folder.status(file, cache_key());
    if (*file.begin() != metadata_folder) ++status_counts[status];
    return status == FileStatus::up_to_date;
}

JobPlan::JobPlan(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder) {
    const std::vector<Scene::NamedOutput>& outputs = job.scene.outputs;
    const auto is_kept = std::bind_front(&JobPlan::check_file, this, std::cref(job), std::cref(folder));
    std::vector<std::size_t> unfinished;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Scene::NamedOutput& named = outputs[i];
        if (!named.is_written || job.options.only_checkpoints) continue;
        if (named.output->is_single_file() && !job.options.defers_movies) {
            if (job.options.resumes && has_whole_movie(named, job, cache_keys, folder)) {
                ++status_counts[FileStatus::up_to_date];
                continue;
            }
            const std::filesystem::path file = movie_path(named, job, folder);
            if (is_kept(file, [&] { return cache_keys.movie_key(named, job.frames); })) continue;
            movies.push_back({i, file});
        }
        unfinished.push_back(i);
        const auto index = named.index_path();
        if (index && !is_kept(*index, [&] { return cache_keys.output_key(named); })) index_outputs.push_back(i);
    }
    for (const int frame : job.frames.list()) {
        Entry entry{frame, {}};
        std::ranges::copy_if(unfinished, std::back_inserter(entry.outputs), [&](std::size_t i) {
            if (outputs[i].only_frame.value_or(frame) != frame) return false;
            const std::filesystem::path file = frame_file_path(outputs[i], frame);
            return !is_kept(file, [&] { return cache_keys.frame_key(outputs[i], frame); }) ||
                   !outputs[i].output->is_part_intact(folder / file);
        });
        // A scene without outputs is run for its statistics.
        if (entry.outputs.empty() && !outputs.empty()) continue;
        if (job.replay) find_replayed_caches(entry, job);
        if (!job.replay && job.options.resumes) find_reusable_caches(entry, job, cache_keys, folder);
        entries.push_back(std::move(entry));
    }
}

std::vector<std::string> JobPlan::notes() const {
    std::vector<std::string> notes;
    for (const auto& [status, count] : status_counts) {
        const std::string files = pluralize(count, "file");
        if (status == FileStatus::up_to_date) notes.push_back(fmt::format("keeping {} from before", files));
        if (status == FileStatus::outdated)
            notes.push_back(fmt::format("redoing {} made from other settings or inputs", files));
        if (status == FileStatus::other_build)
            notes.push_back(fmt::format("redoing {} made by another build of mote; see --any-build", files));
        if (status == FileStatus::damaged) notes.push_back(fmt::format("redoing {} whose checksum fails", files));
    }
    return notes;
}

}  // namespace mote
