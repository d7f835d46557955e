#include "shot/batch/overwrite_check.hpp"

#include <algorithm>

#include "io/files/input_file.hpp"
#include "shot/outputs/usd_stage.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

/// Tests the frames backward, since the last is the likeliest to be missing and one failure ends the search.
template <class Test>
bool all_frames_satisfy(const FrameRange& range, Test test) {
    for (int frame = range.last; frame >= range.first; --frame) {
        if (!test(frame)) return false;
    }
    return true;
}

class OverwriteCheck {
public:
    explicit OverwriteCheck(const Job& job)
        : job_(job), cache_keys_(job), folder_(job.folder, true), frames_(job.frames.list()) {}

    void run() const {
        if (job_.options.is_default_folder) check_owner();
        for (const Scene::NamedOutput& named : job_.scene.outputs) {
            if (!named.is_written || job_.options.only_checkpoints) continue;
            check_index(named);
            if (job_.options.resumes || job_.options.is_preview) continue;
            if (named.output->is_single_file()) {
                check_movie(named);
            } else if (named.path.has_frame_number()) {
                check_sequence(named);
            }
        }
    }

private:
    [[noreturn]] static void refuse(const std::string& loss, std::string_view overwriting) {
        throw Error("{}; write somewhere else with -o DIR, or pass --overwrite to {}", loss, overwriting);
    }

    /// Refuses if a file that would be replaced is another scene's, or if there are only other scenes' files.
    void check_owner() const {
        bool has_own_files = false;
        for (const Scene::NamedOutput& named : job_.scene.outputs) {
            const ShotVersion own = cache_keys_.version_of(named);
            for (std::size_t i = 0; i < (named.path.has_frame_number() ? frames_.size() : 1); ++i) {
                if (!folder_.has(named.path.at(frames_[i]))) continue;
                const FileRecord record = folder_.record_of(named.path.at(frames_[i]));
                if (!record.shot) continue;
                // A scene that has only been moved or renamed is still the owner.
                const bool has_moved = record.shot->digest == own.digest && !folder_.has(record.shot->scene);
                if (record.shot->scene != own.scene && !has_moved) refuse_folder_of(*record.shot);
                has_own_files = true;
            }
        }
        if (has_own_files || job_.scene.outputs.empty()) return;

        const std::filesystem::path own_scene = cache_keys_.version_of(job_.scene.outputs.front()).scene;
        std::optional<ShotVersion> other;
        std::error_code error;
        for (const auto& entry : std::filesystem::directory_iterator(records_folder(job_.folder), error)) {
            const FileRecord record = FileRecord::read(entry.path());
            if (!record.shot || *record.file.begin() == metadata_folder || !folder_.has(record.file)) continue;
            if (record.shot->scene == own_scene) return;
            other = record.shot;
        }
        if (other) refuse_folder_of(*other);
    }

    [[noreturn]] void refuse_folder_of(const ShotVersion& other) const {
        std::error_code ignored;
        refuse(fmt::format("{} holds the outputs of another scene, {}", job_.folder.string(),
                           std::filesystem::proximate(folder_ / other.scene, ignored).string()),
               "replace them");
    }

    void check_index(const Scene::NamedOutput& named) const {
        const std::optional<std::filesystem::path> index = named.index_path();
        if (!index || !folder_.has(*index) || is_own_usd_stage(folder_ / *index, named.path)) return;
        if (digest_of_file(folder_ / *index) == folder_.record_of(*index).content) return;
        refuse(fmt::format("output '{}': its USD stage would replace {}, which is not as mote wrote it", named.name,
                           (folder_ / *index).string()),
               "replace it");
    }

    /// Refuses to replace a movie with a shorter one. A partial movie gets a name of its own, so this can only happen
    /// when the shot has been shortened.
    void check_movie(const Scene::NamedOutput& named) const {
        const FileRecord record = folder_.record_of(named.path.at(0));
        if (!job_.has_all_frames() || !folder_.has(named.path.at(0)) || record.is_partial) return;
        const std::filesystem::path movie = folder_ / named.path.at(0);
        std::uint64_t before = 0;
        try {
            before = named.output->frames_in(movie);
        } catch (const Error&) {  // A damaged movie may be replaced.
        }
        if (frames_.size() >= before) return;
        refuse(fmt::format("output '{}': {} has {} frames, and this run would replace it with {} of {}", named.name,
                           movie.string(), before, named.output->layers() ? "a movie" : "a cache", frames_.size()),
               "replace it");
    }

    void check_sequence(const Scene::NamedOutput& named) const {
        const auto exists = [&](int frame) { return folder_.has(named.path.at(frame)); };
        const auto is_same_version = [version = cache_keys_.version_of(named).digest](const FileRecord& record) {
            return record.shot && record.shot->digest == version;
        };
        const auto is_current = [&](int frame) {
            try {
                const FileRecord record = folder_.record_of(named.path.at(frame));
                return record.cache_key == cache_keys_.frame_key(named, frame) ||
                       (job_.replay && is_same_version(record));
            } catch (const Error&) {  // The inputs of a frame that is not written need not be there.
                return false;
            }
        };
        std::optional<FrameRange> checked;
        std::optional<FrameRange> complete;  // The last range found to have every file, and to be written only in part.
        for (const int frame : frames_) {
            if (!exists(frame)) continue;
            const std::optional<ShotVersion> before = folder_.record_of(named.path.at(frame)).shot;
            const FrameRange range = before ? before->frames : job_.scene.world.clock.frames;
            const auto is_written = [&](int other) { return job_.frames.contains(other); };
            if (range == checked) continue;
            if (range != complete && (all_frames_satisfy(range, is_written) || !all_frames_satisfy(range, exists))) {
                checked = range;
                continue;
            }
            complete = range;
            if (is_current(frame)) continue;
            checked = range;
            // A run is allowed if it leaves the whole sequence up to date.
            if (all_frames_satisfy(range, [&](int other) { return is_written(other) || is_current(other); })) continue;
            std::vector<int> replaced;
            std::ranges::copy_if(frames_, std::back_inserter(replaced), exists);
            refuse(fmt::format("output '{}': {} is complete from frame {} to {}, and this run would replace only {} {} "
                               "with another version of the shot",
                               named.name, (folder_ / named.path.text()).string(), range.first, range.last,
                               replaced.size() == 1 ? "frame" : "frames", describe_frames(replaced)),
                   "leave the others as they are");
        }
    }

    const Job& job_;
    CacheKeys cache_keys_;
    OutputFolder folder_;
    std::vector<int> frames_;
};

}  // namespace

void check_overwrites(const Job& job) {
    if (!job.options.overwrites) OverwriteCheck(job).run();
}

bool is_shot_complete(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder) {
    if (job.options.is_preview || job.options.only_checkpoints) return false;
    const auto is_complete = [&](const Scene::NamedOutput& named) {
        const Digest version = cache_keys.version_of(named).digest;
        const auto is_current = [&](int frame) {
            const FileRecord record = folder.record_of(named.path.at(frame));
            return record.shot && record.shot->digest == version && !record.is_partial &&
                   folder.has(named.path.at(frame));
        };
        return named.path.has_frame_number() ? all_frames_satisfy(job.scene.world.clock.frames, is_current)
                                             : is_current(0);
    };
    const Scene& scene = job.scene;
    if (scene.outputs.empty()) return job.has_all_frames();
    return std::ranges::all_of(scene.outputs, is_complete) && std::ranges::all_of(scene.omitted_outputs, is_complete);
}

}  // namespace mote
