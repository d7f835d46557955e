#include "io/scenes/scene_file.hpp"
#include "view/sources/file_preview.hpp"
#include "view/sources/file_stamp.hpp"
#include "view/sources/source.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

using Sequence = std::map<int, FilePair>;

/// Returns the place of a file's sequence in the list, with the finished pictures first, or nothing if it cannot be
/// played.
std::optional<int> playing_rank(const FilePair& file) {
    const FileFormat format = format_of_name(*file.a);
    const FileKind kind = kind_of_format(format);
    const bool is_hidden = file.is_from_folder && file.a->filename().string().starts_with('.');
    if (kind == FileKind::movie || kind == FileKind::other || is_hidden) return std::nullopt;
    return (file.frame ? 0 : 3) + (format == FileFormat::exr ? 0 : (kind == FileKind::image ? 1 : 2));
}

/// What is learnt from one frame of a sequence, and taken to hold for all.
struct SequenceTraits {
    int frame = 0;
    std::string key;
    std::size_t frame_count = 0;
    std::optional<double> fps;
    std::vector<std::string> layers{std::string(color_layer), "alpha", "depth"};
    bool is_flat = false;
    double extinction = 1;
};

class FileSource : public Source {
public:
    FileSource(fs::path path, const std::string& wanted, std::optional<double> fps, const FileSource* previous)
        : path_(std::move(path)) {
        std::map<std::string, Sequence> sequences;
        std::map<std::string, int> ranks;
        for (FilePair& file : list_frames(path_)) {
            const std::optional<int> rank = playing_rank(file);
            if (!rank) continue;
            // Of a.01.exr and a.001.exr, the second is listed by itself.
            if (sequences[file.series].contains(file.frame.value_or(1))) file.series = file.name;
            ranks[file.series] = *rank;
            sequences[file.series].emplace(file.frame.value_or(1), std::move(file));
        }
        if (sequences.empty())
            throw Error("{}: holds no images, point caches, volumes or meshes to play{}", path_.string(),
                        fs::is_directory(path_ / preview_folder) ? "; name its preview folder to play that" : "");
        for (const auto& [name, rank] : ranks) outline_.sequences.push_back(name);
        std::ranges::stable_sort(outline_.sequences, {}, [&](const std::string& name) { return ranks[name]; });
        outline_.sequence = sequences.contains(wanted) ? wanted : outline_.sequences.front();
        files_ = std::move(sequences[outline_.sequence]);
        for (const auto& [frame, file] : files_) {
            outline_.frames.push_back(frame);
            keys_[frame] = file.name + FileStamp::of(*file.a).text();
        }
        // A sequence that is being written is looked at again each time that it has grown by half.
        if (previous != nullptr && !previous->traits_.key.empty() &&
            key_in(previous->traits_.frame) == previous->traits_.key &&
            2 * files_.size() < 3 * previous->traits_.frame_count) {
            traits_ = previous->traits_;
        } else {
            learn_traits();
        }
        outline_.fps = fps.value_or(traits_.fps.value_or(FrameRate{}.per_second()));
        outline_.layers = traits_.layers;
        outline_.is_flat = traits_.is_flat;
    }

    const Outline& outline() const override { return outline_; }
    std::string key_of(int frame) const override { return fmt::format("{} {}", key_in(frame), traits_.extinction); }

    std::vector<fs::path> inputs() const override {
        std::vector<fs::path> paths{path_};
        for (const auto& [frame, file] : files_) paths.push_back(*file.a);
        if (!fs::is_directory(path_)) paths.push_back(fs::absolute(path_).parent_path());
        std::error_code ignored;
        for (fs::recursive_directory_iterator entry(path_, ignored), end; entry != end; entry.increment(ignored)) {
            if (entry->path().filename() == metadata_folder) {
                entry.disable_recursion_pending();
            } else if (entry->is_directory(ignored)) {
                paths.push_back(entry->path());
            }
        }
        return paths;
    }

    std::optional<Rendering> render(const PictureRequest& request, const ProgressHandler& progress) const override {
        const FilePair& file = files_.at(request.frame);
        if (!traits_.is_flat)
            return render_file(file, *contents_of(request.frame), traits_.extinction, request, progress);
        auto layers = std::make_shared<const LayerSet>(read_layer(*file.a, request.layer));
        const Bitmap& values = *layers->layers.front().values;
        return Rendering{layers, {values.width, values.height}};
    }

    std::shared_ptr<const AttributeTable> particles(int frame) const override {
        const std::optional<PointTable> points =
            traits_.is_flat || !files_.contains(frame) ? std::nullopt : points_in(*contents_of(frame));
        return points ? std::make_shared<const PointTable>(*points) : nullptr;
    }

    std::vector<GuideLine> guides(int frame, const CameraView& view) const override {
        return files_.contains(frame) ? bounding_box_lines(*contents_of(frame), view) : std::vector<GuideLine>();
    }

private:
    std::string key_in(int frame) const { return keys_.contains(frame) ? keys_.at(frame) : ""; }

    /// The last file stays in memory, for the next step of refinement and for picking.
    std::shared_ptr<const FileContents> contents_of(int frame) const {
        if (const std::scoped_lock lock(mutex_); last_contents_ && last_frame_ == frame) return last_contents_;
        auto contents = std::make_shared<const FileContents>(files_.at(frame).read(0));
        const std::scoped_lock lock(mutex_);
        last_frame_ = frame;
        return last_contents_ = contents;
    }

    /// Reads the middle frame, or if that is damaged the last or the first. Playing a damaged frame reports its fault.
    void learn_traits() {
        const std::vector<int>& frames = outline_.frames;
        traits_.is_flat = kind_of_format(format_of_name(*files_.begin()->second.a)) == FileKind::image;
        for (const int frame : {frames[(frames.size() - 1) / 2], frames.back(), frames.front()}) {
            try {
                return learn_from(frame);
            } catch (const Error&) {
                continue;
            }
        }
    }

    void learn_from(int frame) {
        const FilePair& file = files_.at(frame);
        const FileContents contents = file.read(0);
        if (const auto* const image = std::get_if<ImageFile>(&contents)) {
            traits_.layers = layer_names_of(*image);
            traits_.fps = image->fps;
        }
        if (const auto* const points = std::get_if<PointTable>(&contents); points != nullptr && points->fps)
            traits_.fps = points->fps->per_second();
        if (file.moments[0]) traits_.fps = frame_rate_of(file.moments[0]->selection.file()).per_second();
        traits_.extinction = fitting_extinction(file, contents).value_or(1);
        traits_.frame = frame;
        traits_.frame_count = files_.size();
        traits_.key = key_in(frame);
    }

    fs::path path_;
    Sequence files_;
    std::map<int, std::string> keys_;
    SequenceTraits traits_;
    Outline outline_{};

    mutable std::mutex mutex_;
    mutable int last_frame_ = 0;
    mutable std::shared_ptr<const FileContents> last_contents_;
};

}  // namespace

std::shared_ptr<const Source> load_file_source(const fs::path& path, const std::string& sequence,
                                               std::optional<double> fps, const Source* previous) {
    return std::make_shared<const FileSource>(path, sequence, fps, dynamic_cast<const FileSource*>(previous));
}

}  // namespace mote
