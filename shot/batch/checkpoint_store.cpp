#include "shot/batch/checkpoint_store.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "io/files/staging.hpp"

namespace mote {
namespace {

constexpr std::size_t max_checkpoints = 4;
constexpr double default_interval = 30;
constexpr double max_time_fraction = 0.04;
/// Opening, syncing and renaming files costs as much as this many particles.
constexpr double overhead_size = 20000;

std::optional<std::int64_t> frame_in_name(const std::filesystem::path& file) {
    const std::string name = file.filename().string();
    std::int64_t frame = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), frame).ec != std::errc()) return std::nullopt;
    return frame;
}

/// Returns the file that records the frame count of these checkpoints' shot. It lies outside their folder.
std::filesystem::path length_file(const std::filesystem::path& checkpoints) {
    return checkpoints.parent_path().parent_path() / "lengths" / checkpoints.filename();
}

/// Returns the frame count of these checkpoints' shot, or 0 if it is not known.
std::int64_t length_of_shot(const std::filesystem::path& checkpoints) {
    std::int64_t length = 0;
    std::ifstream(length_file(checkpoints)) >> length;
    return length;
}

}  // namespace

CheckpointStore::CheckpointStore(const Scene& scene, const CacheKeys& cache_keys, const OutputFolder& folder)
    : folder_(folder),
      path_(folder.metadata_path() / "checkpoints" / cache_keys.simulation_key()),
      parts_{cache_keys.simulation_key()},
      shot_(scene.world.clock.frames) {
    for (const Scene::NamedOutput& named : scene.outputs) {
        if (named.output->is_stateful()) parts_.push_back(cache_keys.output_key(named));
    }
}

CheckpointStore::Frames CheckpointStore::frames_in(const std::filesystem::path& path) {
    Frames frames;
    for (const std::filesystem::path& file : entries_of(path)) {
        if (const auto frame = frame_in_name(file)) frames.insert(*frame);
    }
    return frames;
}

std::filesystem::path CheckpointStore::file_at(std::int64_t frame, std::string_view part) const {
    return path_ / fmt::format("{}.{}", frame, part);
}

std::vector<std::unique_ptr<CheckpointFile>> CheckpointStore::open(std::int64_t frame) const {
    std::vector<std::unique_ptr<CheckpointFile>> files;
    for (const Digest& part : parts_) {
        std::error_code ignored;
        if (!std::filesystem::exists(file_at(frame, part), ignored)) return {};
        const CheckpointFile& file = *files.emplace_back(std::make_unique<CheckpointFile>(file_at(frame, part)));
        if (file.cache_key() != digest_of_all({part, std::to_string(frame)}) || !folder_.accepts(file.build()))
            return {};
    }
    return files;
}

bool CheckpointStore::has_valid(std::int64_t frame) const {
    try {
        return !open(frame).empty();
    } catch (const Error&) {
        return false;
    }
}

void CheckpointStore::save(std::int64_t frame, std::span<const Serializer> serializers) const {
    if (length_of_shot(path_) == 0) {
        StagedFile note(length_file(path_), folder_.staging());
        note.write(std::to_string(shot_.count()));
        note.commit_without_sync();
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        StagedFile file(file_at(frame, parts_[i]), folder_.staging());
        write_checkpoint_file(digest_of_all({parts_[i], std::to_string(frame)}), serializers[i], file);
        file.commit();
    }
}

void CheckpointStore::pin(std::int64_t frame) const {
    StagedFile(file_at(frame, "pinned"), folder_.staging()).commit_without_sync();
}

// The last two checkpoints stay, so that a damaged one costs little.
void CheckpointStore::prune(Frames frames) const {
    std::error_code ignored;
    std::erase_if(frames,
                  [&](std::int64_t frame) { return std::filesystem::exists(file_at(frame, "pinned"), ignored); });
    while (frames.size() > max_checkpoints) {
        const std::vector<std::int64_t> list(frames.begin(), frames.end());
        const auto gap_without = [&](std::size_t i) {
            return i > 0 ? list[i + 1] - list[i - 1] : 2 * (list[1] - list[0]);
        };
        std::size_t victim = 0;
        for (std::size_t i = 1; i + 2 < list.size(); ++i) victim = gap_without(i) < gap_without(victim) ? i : victim;
        for (const std::filesystem::path& file : entries_of(path_)) {
            if (frame_in_name(file) == list[victim]) std::filesystem::remove(file, ignored);
        }
        frames.erase(list[victim]);
    }
}

void CheckpointStore::remove_others() const {
    for (const std::filesystem::path& other : entries_of(path_.parent_path())) {
        const Frames frames = frames_in(other);
        const bool is_longer = length_of_shot(other) > shot_.count() || frames.upper_bound(shot_.last) != frames.end();
        if (other == path_ || is_longer) continue;
        std::error_code ignored;
        std::filesystem::remove_all(other, ignored);
        std::filesystem::remove(length_file(other), ignored);
    }
}

bool CheckpointTimer::is_affordable(double now, double size) const {
    return seconds_per_particle_ * (size + overhead_size) <= max_time_fraction * (now - last_);
}

bool CheckpointTimer::is_due(double now, double size) const {
    return interval_ ? now - last_ >= *interval_ : now - last_ >= default_interval && is_affordable(now, size);
}

void CheckpointTimer::record_save(double began, double now, double size) {
    seconds_per_particle_ = (now - began) / (size + overhead_size);
    last_ = now;
}

}  // namespace mote
