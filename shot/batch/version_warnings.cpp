#include "shot/batch/version_warnings.hpp"

#include <algorithm>
#include <map>

#include "io/files/input_file.hpp"
#include "shot/batch/file_record.hpp"
#include "shot/batch/gas_caches.hpp"

namespace mote {
namespace {

std::optional<std::string> mixed_version_warning_for(const std::string& name, const std::vector<int>& frames,
                                                     const std::function<std::filesystem::path(int)>& file_at) {
    std::map<Digest, std::vector<int>> by_version;
    for (const int frame : frames) {
        const std::optional<FileRecord> record = find_record(file_at(frame));
        if (record && record->shot) by_version[record->shot->digest].push_back(frame);
    }
    if (by_version.size() < 2) return std::nullopt;

    // Another program may have replaced the files since they were recorded.
    std::vector<std::vector<int>> groups;
    for (auto& entry : by_version) {
        if (std::ranges::any_of(entry.second, [&](int frame) { return matches_record(file_at(frame)); }))
            groups.push_back(std::move(entry.second));
    }
    if (groups.size() < 2) return std::nullopt;
    std::ranges::sort(groups);
    constexpr std::size_t max_listed = 4;
    std::string lists;
    for (std::size_t i = 0; i < min(groups.size(), max_listed); ++i)
        lists += fmt::format("{}{}", i > 0 ? " | " : "", describe_frames(groups[i]));
    return fmt::format(
        "{}: mixes {} versions of a shot, in frames {}{}; run the whole shot with --resume, and delete any frames "
        "outside it",
        name, groups.size(), lists, groups.size() > max_listed ? " | ..." : "");
}

}  // namespace

bool matches_record(const std::filesystem::path& file) {
    const std::optional<FileRecord> record = find_record(file);
    std::error_code ignored;
    return record && std::filesystem::exists(file, ignored) && digest_of_file(file) == record->content;
}

std::optional<std::string> mixed_version_warning(const FileSequence& sequence, const std::vector<int>& frames) {
    return mixed_version_warning_for(sequence.given().string(), frames, [&](int frame) { return sequence.at(frame); });
}

std::vector<std::string> output_version_warnings(const Job& job) {
    std::vector<std::string> warnings;
    // A farm's other tasks may be about to replace the other frames.
    if (job.has_all_frames() || job.options.is_preview || job.options.defers_movies) return warnings;
    for (const Scene::NamedOutput& named : job.scene.outputs) {
        if (!named.is_written || job.options.only_checkpoints || !named.path.has_frame_number()) continue;
        const auto file_at = [&](int frame) { return job.folder / named.path.at(frame); };
        std::vector<int> frames = FrameSelection(job.scene.world.clock.frames).list();
        std::error_code ignored;
        std::erase_if(frames, [&](int frame) { return !std::filesystem::exists(file_at(frame), ignored); });
        if (auto mixed = mixed_version_warning_for((job.folder / named.path.text()).string(), frames, file_at))
            warnings.push_back(std::move(*mixed));
    }
    return warnings;
}

std::vector<std::string> cache_version_warnings(const Job& job) {
    std::vector<std::string> warnings;
    if (!job.replay) return warnings;
    const FileSequence& cache = job.replay->source->files();
    const std::vector<int> frames = job.frames.list();
    if (cache.has_frames()) {
        if (auto mixed = mixed_version_warning(cache, cache.frames())) warnings.push_back(std::move(*mixed));
    }

    std::vector<const Scene::NamedOutput*> outputs;
    outputs.reserve(job.scene.outputs.size());
    for (const Scene::NamedOutput& named : job.scene.outputs) outputs.push_back(&named);
    for (const GasCache& gas : find_replayed_gases(job, outputs, frames.front())) {
        const std::optional<FileRecord> own = find_record(gas.file);
        if (own && own->shot && own->shot->particles != job.scene.provenance.particles && matches_record(gas.file))
            warnings.push_back(
                fmt::format("the scene's 'gases', 'emitters' or 'forces' are not those that made {}. Gas '{}' is drawn "
                            "as that cache has it; run the scene again to change it",
                            gas.file.string(), job.scene.world.gases[gas.gas].name));
    }

    // A scene that is only for lighting may name the emitters without giving them births.
    const auto emits = [](const World::NamedEmitter& emitter) { return emitter.settings.has_own_births(); };
    const std::filesystem::path first = cache.at(frames.front());
    const std::optional<FileRecord> record = find_record(first);
    if (record && record->shot && record->shot->particles != job.scene.provenance.particles &&
        std::ranges::any_of(job.scene.world.emitters, emits) && matches_record(first))
        warnings.push_back(
            fmt::format("the scene's {}'emitters' or 'forces' are not those that made {}. That changes no particle: "
                        "they are as the "
                        "cache has them. Run the scene again, or use --radius or --color",
                        job.scene.world.gases.empty() ? "" : "'gases', ", cache.given().string()));
    return warnings;
}

}  // namespace mote
