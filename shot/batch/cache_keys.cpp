#include "shot/batch/cache_keys.hpp"

#include <fmt/core.h>

#include "shot/batch/gas_caches.hpp"
#include "shot/scene/assets.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

/// Returns the scene's path relative to the output folder, which stays valid when the two move together.
std::filesystem::path relative_scene_path(const Job& job) {
    std::filesystem::path scene = std::filesystem::absolute(job.scene.provenance.scene_files.front());
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(scene, ignored)) return scene;
    return std::filesystem::weakly_canonical(scene, ignored)
        .lexically_proximate(std::filesystem::weakly_canonical(std::filesystem::absolute("." / job.folder), ignored));
}

std::string overrides_of(const CacheReplay& replay) {
    const Vec3f color = replay.color.value_or(Vec3f::all(-1));
    const FrameSource::Options& options = replay.source->options();
    return fmt::format("{} {} {} {}", replay.radius.value_or(-1), color.x, color.y, color.z) +
           (options.object.empty() && options.time_offset == 0
                ? ""
                : fmt::format(" {} {}", options.time_offset, options.object));
}

/// Identifies the replayed cache and its overrides. The result is empty for the scene's own complete cache without
/// overrides, since replaying that gives the same files as simulating.
std::string replay_version(const Job& job, const Digest& simulation) {
    const CacheReplay& replay = *job.replay;
    const std::optional<FileRecord> record = find_record(replay.source->files().at(job.frames.list().front()));
    if (!record || !record->shot)
        return std::filesystem::absolute(replay.source->files().given()).lexically_normal().string() +
               overrides_of(replay);
    const bool is_own = record->shot->whole_simulation == simulation && !replay.radius && !replay.color &&
                        replay.source->options().time_offset == 0;
    return is_own ? "" : record->shot->digest + overrides_of(replay);
}

}  // namespace

CacheKeys::CacheKeys(const Job& job)
    : job_(job), input_digests_(*job.scene.provenance.input_digests), scene_file_(relative_scene_path(job)) {
    const Provenance& provenance = job.scene.provenance;
    std::vector<std::string> parts{provenance.simulation.settings};
    for (const InputFile& file : provenance.simulation.files) parts.push_back(input_digests_.of_name(file.path));
    for (const World::ColliderEntry& collider_entry : job.scene.world.collider_entries)
        parts.emplace_back(collider_entry.surface.canvas ? "painted" : "");
    simulation_ = digest_of_all(parts);

    parts = {provenance.render_setup.settings};
    for (const InputFile& file : provenance.render_setup.files) {
        if (is_sequence_pattern(file.path)) {
            render_setup_sequences_.push_back(file);
        } else {
            parts.push_back(input_digests_.of_name(file.path));
        }
    }
    render_setup_ = digest_of_all(parts);
    if (job.replay) replay_version_ = replay_version(job, simulation_);
}

Digest CacheKeys::output_key(const Scene::NamedOutput& output) const {
    return digest_of_all(
        {simulation_, output.settings, output.output->layers() || output.output->look() ? render_setup_ : ""});
}

Digest CacheKeys::frame_key(const Scene::NamedOutput& output, int frame) const {
    std::vector<std::string> parts{output_key(output), std::to_string(frame)};
    for (std::size_t i = 0; (output.output->layers() || output.output->look()) && i < render_setup_sequences_.size();
         ++i) {
        if (const auto file = nearest_file(render_setup_sequences_[i], frame))
            parts.push_back(input_digests_.of_file(*file));
    }
    if (const std::optional<CacheReplay>& replay = job_.replay) {
        parts.push_back(input_digests_.of_file(replay->source->files().at(frame)));
        parts.push_back(overrides_of(*replay));
        for (const GasCache& gas : find_replayed_gases(job_, std::array{&output}, frame))
            parts.push_back(input_digests_.of_file(gas.file));
    }
    return digest_of_all(parts);
}

Digest CacheKeys::movie_key(const Scene::NamedOutput& output, const FrameSelection& frames) const {
    std::vector<std::string> parts;
    for (const int frame : frames.list()) parts.push_back(frame_key(output, frame));
    return digest_of_all(parts);
}

ShotVersion CacheKeys::version_of(const Scene::NamedOutput& output) const {
    const bool is_whole = output.is_whole_cache();
    return {replay_version_.empty() ? output_key(output) : digest_of_all({output_key(output), replay_version_}),
            job_.scene.provenance.particles, is_whole ? simulation_ : "-", job_.scene.world.clock.frames, scene_file_};
}

Digest CacheKeys::fingerprint() const {
    std::vector<std::string> parts{build_digest(), simulation_, render_setup_, job_.scene.provenance.outputs};
    // Sequences are identified by size and date. Otherwise every farm task would read what may be terabytes.
    for (const InputFile& sequence : render_setup_sequences_) {
        for (const std::filesystem::path& file : expand_file_pattern(sequence.path)) {
            std::error_code ignored;
            parts.push_back(fmt::format("{} {} {}", file.filename().string(), std::filesystem::file_size(file, ignored),
                                        std::filesystem::last_write_time(file, ignored).time_since_epoch().count()));
        }
    }
    return digest_of_all(parts);
}

}  // namespace mote
