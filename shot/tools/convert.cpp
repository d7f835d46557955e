#include "shot/tools/convert.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/runtime/text.hpp"
#include "io/file_contents.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/mesh_writer.hpp"
#include "io/points/interpolation.hpp"
#include "io/points/point_file.hpp"
#include "shot/batch/version_warnings.hpp"
#include "shot/outputs/usd_stage.hpp"
#include "shot/pipeline/input_files.hpp"
#include "shot/sequences/frame_source.hpp"
#include "shot/tools/conversion_target.hpp"

namespace mote {
namespace {

/// A fraction of a frame that is only rounding.
constexpr double frame_rounding = 1e-6;

class Converter {
public:
    Converter(const Conversion& conversion, const WarningHandler& warn)
        : conversion_(conversion),
          warn_(warn),
          to_(conversion.to, std::bind_front(&Converter::warn_once, this)),
          from_(conversion.from, {conversion.object, conversion.fps}),
          has_frames_(from_.has_frames() || (from_.has_times() && to_.files().has_frames())) {
        if (!has_frames_ && to_.files().has_frames()) throw needs_frame_number(conversion.to, conversion.from);
        if (from_.files().has_frames() && !to_.files().has_frames() && !to_.is_one_file())
            throw needs_frame_number(conversion.from, conversion.to);
        if (conversion.speed && !has_frames_) throw Error("--speed: {} is not a sequence", conversion.from.string());
        if (conversion.frames && !has_frames_) throw Error("--frames: {} is not a sequence", conversion.from.string());
    }

    std::size_t run() {
        std::vector<int> frames = has_frames_ ? from_.frames() : std::vector{0};
        if (conversion_.frames) std::erase_if(frames, [&](int frame) { return !conversion_.frames->contains(frame); });
        if (frames.empty()) throw Error("--frames: {} has none of them", conversion_.from.string());
        const std::vector<int> sources = std::exchange(frames, conversion_.speed ? retimed_frames(frames) : frames);
        if (frames.size() > 1 && !to_.files().has_frames() && !to_.is_one_file())
            throw Error("{} holds frames {}, so {} needs #### for the frame number, or --frames must pick one",
                        conversion_.from.string(), describe_frames(sources), conversion_.to.string());
        check_targets(frames);
        if (const auto mixed =
                from_.files().has_frames() ? mixed_version_warning(from_.files(), sources) : std::nullopt)
            warn_(*mixed);
        const bool is_mesh = converts_meshes(sources.front());
        for (const int frame : frames) {
            if (is_mesh) {
                write_mesh_frame(frame);
            } else {
                to_.add(numbered(conversion_.speed ? retimed(frame, sources) : read(frame), frame), frame);
            }
        }
        warn_of_leftovers(frames);
        return to_.finish();
    }

private:
    static Error needs_frame_number(const std::filesystem::path& many, const std::filesystem::path& one) {
        return {"{} is a sequence, so {} needs #### for the frame number too", many.string(), one.string()};
    }

    /// The meshes of a scene file stay meshes where the target can hold them.
    bool converts_meshes(int frame) const {
        const std::optional<FrameSource::Moment> moment = from_.moment(frame);
        const bool is_mesh = moment && to_.holds_meshes() &&
                             (moment->selection.has(ObjectKind::mesh) ||
                              (moment->selection.has(ObjectKind::instances) && !to_.holds_points()));
        if (!is_mesh && !to_.holds_points())
            throw Error("{}: must end in {}, since {} gives points", conversion_.to.string(),
                        join_words(point_extensions()), conversion_.from.string());
        if (is_mesh && conversion_.speed)
            throw Error("--speed: only retimes points, and {} holds meshes", conversion_.from.string());
        return is_mesh;
    }

    /// Refuses targets that must not be replaced. Every input frame is protected, even if it is not converted.
    void check_targets(const std::vector<int>& frames) const {
        InputFiles inputs;
        for (const int frame : from_.files().has_frames() ? from_.frames() : std::vector{0})
            inputs.add(from_.files().at(frame));
        const auto check = [&](const std::filesystem::path& target, auto is_replaceable, std::string_view objection) {
            with_error_prefix(target.string(), [&] { inputs.refuse_to_write(target); });
            std::error_code ignored;
            if (conversion_.overwrites || !std::filesystem::is_regular_file(target, ignored) || is_replaceable(target))
                return;
            throw Error("{}: {}; convert to another name, or pass --overwrite to replace it", target.string(),
                        objection);
        };
        for (const int frame : std::span(frames).first(to_.files().has_frames() ? frames.size() : 1)) {
            check(to_.files().at(frame), is_point_cache, "is there already, and is no point cache");
            check(to_.files().at(frame), std::not_fn(matches_record), "is a frame that a run wrote");
        }
        if (const auto stage = to_.stage())
            check(
                *stage, [&](const auto& file) { return is_own_usd_stage(file, to_.files().pattern()); },
                "is the name of the frames' USD stage, but is not as mote wrote it");
    }

    void warn_once(const std::string& message) {
        if (warned_.insert(message).second) warn_(fmt::format("{}: {}", source_.string(), message));
    }

    PointTable read(int frame) {
        source_ = from_.files().at(frame);
        PointTable table = from_.points(frame, std::bind_front(&Converter::warn_once, this));
        with_error_prefix(source_.string(), [&] { require_finite(table); });
        for (const std::string& what : table.skipped) warn_once("only points are converted, not " + what);
        if (const auto moment = from_.files().has_frames() ? std::nullopt : from_.moment(frame);
            moment && moment->selection.has(ObjectKind::mesh))
            warn_once("only points are converted, not its faces");
        return table;
    }

    std::vector<int> retimed_frames(const std::vector<int>& sources) const {
        constexpr double max_frames = 1e6;
        const double count =
            std::floor((1.0 * sources.back() - sources.front()) / std::abs(*conversion_.speed) + frame_rounding) + 1;
        if (count > max_frames)
            throw Error("--speed {}: would make {:.3g} frames, and the limit is {:.0f}", *conversion_.speed, count,
                        max_frames);
        std::vector<int> frames(static_cast<std::size_t>(count));
        std::iota(frames.begin(), frames.end(), sources.front());
        return frames;
    }

    /// Returns a source frame in order of id. It is kept for as long as the frames that are written lie beside it.
    const PointTable& sorted_source(int frame) {
        const auto [entry, is_new] = sorted_sources_.try_emplace(frame);
        if (is_new) entry->second = read(frame);
        if (const auto rows = is_new ? rows_by_id(entry->second) : std::nullopt)
            entry->second = gather_rows(entry->second, *rows);
        return entry->second;
    }

    PointTable retimed(int frame, const std::vector<int>& sources) {
        const double speed = *conversion_.speed;
        const double place =
            std::clamp<double>((speed > 0 ? sources.front() : sources.back()) + (frame - sources.front()) * speed,
                               sources.front(), sources.back());
        const int later =
            *std::ranges::lower_bound(sources, place - frame_rounding, {}, [](int number) { return 1.0 * number; });
        const int earlier =
            later < place + frame_rounding ? later : *std::prev(std::ranges::lower_bound(sources, later));
        std::erase_if(sorted_sources_,
                      [&](const auto& entry) { return entry.first != earlier && entry.first != later; });
        PointTable table = sorted_source(earlier);
        if (earlier != later) {
            const std::optional<FrameRate> fps = table.fps ? table.fps : conversion_.fps;
            if (!fps && table.find("velocity") != nullptr)
                warn_once("has no frame rate, so its velocities are taken to be for 24; --fps sets it");
            const PointTable& next = sorted_source(later);
            table = with_error_prefix(source_.string(), [&] {
                return interpolate_points(table, next, (place - earlier) / (later - earlier),
                                          (later - earlier) / fps.value_or(FrameRate{}).per_second());
            });
        }
        scale_velocities(table, speed);
        return table;
    }

    /// Another speed gives another length, so frames of an earlier conversion may lie beyond this one's.
    void warn_of_leftovers(const std::vector<int>& frames) const {
        std::vector<int> others =
            conversion_.speed && to_.files().has_frames() ? to_.files().frames_if_any() : std::vector<int>();
        std::erase_if(others, [&](int frame) { return frame >= frames.front() && frame <= frames.back(); });
        if (!others.empty())
            warn_(fmt::format("{}: its frames {} were there before, and are not of this retiming",
                              conversion_.to.string(), describe_frames(others)));
    }

    PointTable numbered(PointTable table, int frame) const {
        if (has_frames_) table.frame = frame;
        if (conversion_.fps) table.fps = conversion_.fps;
        return table;
    }

    void write_mesh_frame(int frame) {
        source_ = from_.files().at(frame);
        const FrameSource::Moment moment = *from_.moment(frame);
        const double seconds = from_.has_frames() ? moment.seconds : moment.selection.start();
        PointTable vertices = points_at(moment.selection, seconds);
        for (const std::string& what : vertices.skipped) warn_once("only meshes are converted, not " + what);
        if (from_.has_times()) vertices.fps = from_.options().fps;
        to_.add(shaded_mesh_of(mesh_at(moment.selection, seconds), vertices), numbered(vertices, frame), frame);
    }

    const Conversion& conversion_;
    const WarningHandler& warn_;
    ConversionTarget to_;
    FrameSource from_;
    bool has_frames_;
    std::set<std::string> warned_;
    std::filesystem::path source_;  // The file that was read last.
    std::map<int, PointTable> sorted_sources_;
};

}  // namespace

std::size_t convert_points(const Conversion& conversion, const WarningHandler& warn) {
    return Converter(conversion, warn).run();
}

}  // namespace mote
