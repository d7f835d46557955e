#include "shot/batch/checkpoints.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>

namespace mote {
namespace {

constexpr std::size_t most_checkpoints = 4;
constexpr double usual_interval = 30;
constexpr double share_of_run = 0.04;
/// Opening, syncing and renaming files costs as much as this many particles.
constexpr double overhead_size = 20000;

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> paths;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        paths.push_back(entry->path());
    return paths;
}

std::optional<std::int64_t> frame_in_name(const std::filesystem::path& file) {
    const std::string name = file.filename().string();
    std::int64_t frame = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), frame).ec != std::errc()) return std::nullopt;
    return frame;
}

/// It lies outside the folder of checkpoints, and holds the number of frames in their shot.
std::filesystem::path length_file(const std::filesystem::path& checkpoints) {
    return checkpoints.parent_path().parent_path() / "lengths" / checkpoints.filename();
}

/// 0 if it is not known.
std::int64_t length_of_shot(const std::filesystem::path& checkpoints) {
    std::int64_t length = 0;
    std::ifstream(length_file(checkpoints)) >> length;
    return length;
}

}  // namespace

Checkpoints::Checkpoints(const Scene& scene, const Recipes& recipes, const OutputFolder& folder)
    : folder_(folder),
      path_(folder.bookkeeping() / "checkpoints" / recipes.of_simulation()),
      parts_{recipes.of_simulation()},
      shot_(scene.world.clock.frames) {
    for (const Scene::NamedOutput& named : scene.outputs) {
        if (named.output->remembers()) parts_.push_back(recipes.of_output(named));
    }
}

Checkpoints::Frames Checkpoints::frames_in(const std::filesystem::path& path) {
    Frames frames;
    for (const std::filesystem::path& file : entries_of(path)) {
        if (const auto frame = frame_in_name(file)) frames.insert(*frame);
    }
    return frames;
}

std::filesystem::path Checkpoints::file_at(std::int64_t frame, std::string_view part) const {
    return path_ / fmt::format("{}.{}", frame, part);
}

std::vector<std::unique_ptr<SealedFile>> Checkpoints::open(std::int64_t frame) const {
    std::vector<std::unique_ptr<SealedFile>> files;
    for (const Digest& part : parts_) {
        std::error_code ignored;
        if (!std::filesystem::exists(file_at(frame, part), ignored)) return {};
        const SealedFile& file = *files.emplace_back(std::make_unique<SealedFile>(file_at(frame, part)));
        if (file.recipe() != digest_of_all({part, std::to_string(frame)}) || !folder_.accepts(file.build())) return {};
    }
    return files;
}

bool Checkpoints::holds(std::int64_t frame) const {
    try {
        return !open(frame).empty();
    } catch (const Error&) {
        return false;
    }
}

void Checkpoints::save(std::int64_t frame, std::span<const Keeper> keepers) const {
    if (length_of_shot(path_) == 0) {
        StagedFile note(length_file(path_), folder_.staging());
        note.write(std::to_string(shot_.count()));
        note.commit_without_sync();
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        StagedFile file(file_at(frame, parts_[i]), folder_.staging());
        write_sealed(digest_of_all({parts_[i], std::to_string(frame)}), keepers[i], file);
        file.commit();
    }
}

void Checkpoints::pin(std::int64_t frame) const {
    StagedFile(file_at(frame, "pinned"), folder_.staging()).commit_without_sync();
}

// The last two stay, so that a damaged one costs little.
void Checkpoints::thin(Frames frames) const {
    std::error_code ignored;
    std::erase_if(frames,
                  [&](std::int64_t frame) { return std::filesystem::exists(file_at(frame, "pinned"), ignored); });
    while (frames.size() > most_checkpoints) {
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

void Checkpoints::remove_others() const {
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
    return seconds_each_ * (size + overhead_size) <= share_of_run * (now - last_);
}

bool CheckpointTimer::is_due(double now, double size) const {
    return interval_ ? now - last_ >= *interval_ : now - last_ >= usual_interval && is_affordable(now, size);
}

void CheckpointTimer::note_saved(double began, double now, double size) {
    seconds_each_ = (now - began) / (size + overhead_size);
    last_ = now;
}

}  // namespace mote
