#include "shot/sequences/frame_source.hpp"

#include <numeric>

#include "io/points/point_file.hpp"

namespace mote {

FrameRate frame_rate_of(const SceneFile& file) {
    PointTable table;
    table.set_fps(file.fps.value_or(0));
    return table.fps.value_or(FrameRate{});
}

std::vector<int> frames_within(const ObjectSelection& selection, const FrameRate& fps, double time_offset) {
    constexpr double rounding = 1e-3;
    constexpr double max_frames = 1e6;
    const TimeRange times = selection.times();
    const double first = std::ceil((times.first - time_offset) * fps.per_second() - rounding);
    const double last = max(first, std::floor((times.last - time_offset) * fps.per_second() + rounding));
    if (!(last - first < max_frames && max(-first, last) < 1e9))
        throw Error("{}: spans frames {:.6g} to {:.6g}, and the limit is {:.0f} frames", selection.file().name, first,
                    last, max_frames);
    std::vector<int> frames(static_cast<std::size_t>(last - first + 1));
    std::iota(frames.begin(), frames.end(), static_cast<int>(first));
    return frames;
}

FrameSource::FrameSource(const std::filesystem::path& path, Options options)
    : files_(path), options_(std::move(options)) {
    const bool is_scene = is_scene_file(path);
    if (!is_scene && !options_.object.empty())
        throw Error("--object: only applies to Alembic, USD and glTF, not to {}", path.string());
    if ((!is_scene || files_.has_frames()) && options_.time_offset != 0)
        throw Error("--time-offset: only applies to one file that holds all the frames, not to {}", path.string());
    if (!is_scene || files_.has_frames()) return;
    selection_.emplace(open_scene_file(path), options_.object, ObjectSelection::Use::points);
    if (!options_.fps) options_.fps = frame_rate_of(selection_->file());
}

std::vector<int> FrameSource::frames() const {
    if (!selection_) return files_.frames();
    std::vector<int> all = frames_within(*selection_, *options_.fps, options_.time_offset);
    // mote's own cache of some of a shot's frames does not stand for those between them.
    if (selection_->file().is_own_cache &&
        options_.fps->per_second() == frame_rate_of(selection_->file()).per_second() && options_.time_offset == 0) {
        const SampleTimes samples = selection_->file().point_times(selection_->objects().front());
        std::erase_if(all, [&](int frame) { return samples.around(moment(frame)->seconds).fraction > 0; });
    }
    return all;
}

std::optional<FrameSource::Moment> FrameSource::moment(int frame) const {
    if (selection_)
        return Moment{*selection_, frame * options_.fps->seconds / options_.fps->frames + options_.time_offset};
    if (!is_scene_file(files_.at(frame))) return std::nullopt;
    const ObjectSelection own(open_scene_file(files_.at(frame)), options_.object, ObjectSelection::Use::points);
    return Moment{own, own.start()};
}

PointTable FrameSource::points(int frame, const WarningHandler& warn) const {
    const std::optional<Moment> found = moment(frame);
    if (!found) return read_points_in_scene_units(files_.at(frame), warn);
    PointTable table = points_at(found->selection, has_frames() ? found->seconds : found->selection.start());
    for (const std::string& warning : table.warnings) warn(warning);
    if (selection_ && has_frames()) table.fps = options_.fps;
    return table;
}

}  // namespace mote
