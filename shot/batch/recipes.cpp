#include "shot/batch/recipes.hpp"

#include <fmt/core.h>

#include "shot/assets.hpp"
#include "shot/file_sequence.hpp"

namespace mote {
namespace {

/// A path that stays true when the scene and its output folder move together.
std::filesystem::path scene_seen_from_folder(const Order& order) {
    std::filesystem::path scene = std::filesystem::absolute(order.scene.provenance.scene_files.front());
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(scene, ignored)) return scene;
    return std::filesystem::weakly_canonical(scene, ignored)
        .lexically_proximate(std::filesystem::weakly_canonical(std::filesystem::absolute("." / order.folder), ignored));
}

std::string overrides_of(const Replay& replay) {
    const Vec3f color = replay.color.value_or(Vec3f::all(-1));
    return fmt::format("{} {} {} {}", replay.radius.value_or(-1), color.x, color.y, color.z);
}

/// Empty for the scene's own whole cache as it is, since that gives what simulating gives.
std::string replayed_version(const Order& order, const Digest& simulation) {
    const Replay& replay = *order.replay;
    const std::optional<FileRecord> record = find_record(FileSequence(replay.cache).at(order.frames.list().front()));
    if (!record || !record->shot)
        return std::filesystem::absolute(replay.cache).lexically_normal().string() + overrides_of(replay);
    const bool is_own = record->shot->whole_simulation == simulation && !replay.radius && !replay.color;
    return is_own ? "" : record->shot->digest + overrides_of(replay);
}

}  // namespace

Recipes::Recipes(const Order& order)
    : order_(order), contents_(*order.scene.provenance.contents), scene_file_(scene_seen_from_folder(order)) {
    const Provenance& provenance = order.scene.provenance;
    std::vector<std::string> parts{provenance.simulation.settings};
    for (const std::filesystem::path& name : provenance.simulation.files) parts.push_back(contents_.of_name(name));
    for (const World::Barrier& barrier : order.scene.world.barriers)
        parts.emplace_back(barrier.surface.canvas ? "painted" : "");
    simulation_ = digest_of_all(parts);

    parts = {provenance.studio.settings};
    for (const std::filesystem::path& name : provenance.studio.files) {
        if (names_sequence(name)) {
            studio_sequences_.push_back(name);
        } else {
            parts.push_back(contents_.of_name(name));
        }
    }
    studio_ = digest_of_all(parts);
    if (order.replay) replayed_ = replayed_version(order, simulation_);
}

Digest Recipes::of_output(const Scene::NamedOutput& output) const {
    return digest_of_all({simulation_, output.settings, output.output->layers() ? studio_ : ""});
}

Digest Recipes::of_frame(const Scene::NamedOutput& output, int frame) const {
    std::vector<std::string> parts{of_output(output), std::to_string(frame)};
    for (std::size_t i = 0; output.output->layers() && i < studio_sequences_.size(); ++i)
        parts.push_back(contents_.of_file(path_at(studio_sequences_[i], frame)));
    if (const std::optional<Replay>& replay = order_.replay) {
        parts.push_back(contents_.of_file(FileSequence(replay->cache).at(frame)));
        parts.push_back(overrides_of(*replay));
    }
    return digest_of_all(parts);
}

Digest Recipes::of_frames(const Scene::NamedOutput& output, const FrameSelection& frames) const {
    std::vector<std::string> parts;
    for (const int frame : frames.list()) parts.push_back(of_frame(output, frame));
    return digest_of_all(parts);
}

ShotVersion Recipes::version_of(const Scene::NamedOutput& output) const {
    const bool is_whole = output.output->holds_whole_frames() && output.emitters.is_all();
    return {replayed_.empty() ? of_output(output) : digest_of_all({of_output(output), replayed_}),
            order_.scene.provenance.particles, is_whole ? simulation_ : "-", order_.scene.world.clock.frames,
            scene_file_};
}

Digest Recipes::of_everything() const {
    std::vector<std::string> parts{this_build(), simulation_, studio_, order_.scene.provenance.outputs};
    // By size and date, or every task of a farm would read all of a sequence that may be terabytes.
    for (const std::filesystem::path& name : studio_sequences_) {
        for (const std::filesystem::path& file : files_named(name)) {
            std::error_code ignored;
            parts.push_back(fmt::format("{} {} {}", file.filename().string(), std::filesystem::file_size(file, ignored),
                                        std::filesystem::last_write_time(file, ignored).time_since_epoch().count()));
        }
    }
    return digest_of_all(parts);
}

}  // namespace mote
