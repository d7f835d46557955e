#include "shot/tools/convert.hpp"

#include <algorithm>
#include <set>

#include "core/runtime/text.hpp"
#include "io/file_contents.hpp"
#include "io/files/commit_queue.hpp"
#include "io/files/input_file.hpp"
#include "io/points/point_file.hpp"
#include "shot/batch/version_warnings.hpp"
#include "shot/outputs/usd_stage.hpp"
#include "shot/pipeline/input_files.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

class Converter {
public:
    Converter(const Conversion& conversion, const WarningHandler& warn)
        : conversion_(conversion),
          from_(conversion.from),
          to_(conversion.to),
          extension_(lower_case(conversion.to.extension().string())),
          warn_(warn) {
        const std::vector<std::string_view> known = point_extensions();
        if (std::ranges::count(known, extension_) == 0)
            throw Error("{}: must end in {}", conversion.to.string(), join_words(known));
        if (from_.has_frames() != to_.has_frames()) {
            const auto& [many, one] = from_.has_frames() ? std::tie(from_, to_) : std::tie(to_, from_);
            throw Error("{} is a sequence, so {} needs #### for the frame number too", many.given().string(),
                        one.given().string());
        }
        if (conversion.frames && !from_.has_frames())
            throw Error("--frames: {} is not a sequence", conversion.from.string());
    }

    std::size_t run() {
        std::vector<int> frames = from_.has_frames() ? from_.frames() : std::vector{0};
        if (conversion_.frames) std::erase_if(frames, [&](int frame) { return !conversion_.frames->contains(frame); });
        if (frames.empty()) throw Error("--frames: {} has none of them", conversion_.from.string());
        const auto stage = usd_stage_path(to_.pattern());
        check_targets(frames, stage);
        if (const auto mixed = mixed_version_warning(from_, frames)) warn_(*mixed);

        for (const int frame : frames) convert(frame);
        commits_.flush();
        if (!stage) return frames.size();
        StagedFile file(to_.folder() / *stage);
        write_usd_stage(model_, to_.pattern(), to_.frames(), file);
        file.commit();
        return frames.size() + 1;
    }

private:
    /// Refuses targets that must not be replaced. Every input frame is protected, even if it is not converted.
    void check_targets(const std::vector<int>& frames, const std::optional<std::filesystem::path>& stage) const {
        InputFiles inputs;
        for (const int frame : from_.has_frames() ? from_.frames() : frames) inputs.add(from_.at(frame));
        const auto check = [&](const std::filesystem::path& target, auto is_replaceable, std::string_view objection) {
            with_error_prefix(target.string(), [&] { inputs.refuse_to_write(target); });
            std::error_code ignored;
            if (conversion_.overwrites || !std::filesystem::is_regular_file(target, ignored) || is_replaceable(target))
                return;
            throw Error("{}: {}; convert to another name, or pass --overwrite to replace it", target.string(),
                        objection);
        };
        for (const int frame : frames) {
            check(to_.at(frame), is_point_cache, "is there already, and is no point cache");
            check(to_.at(frame), std::not_fn(matches_record), "is a frame that a run wrote");
        }
        if (stage)
            check(
                to_.folder() / *stage, [&](const auto& file) { return is_own_usd_stage(file, to_.pattern()); },
                "is the name of the frames' USD stage, but is not as mote wrote it");
    }

    void convert(int frame) {
        const std::filesystem::path source = from_.at(frame);
        const WarningHandler warn_once = [&](const std::string& message) {
            if (warned_.insert(message).second) warn_(fmt::format("{}: {}", source.string(), message));
        };
        PointTable table = read_points_in_scene_units(source, warn_once);
        with_error_prefix(source.string(), [&] { require_finite(table); });
        for (const std::string& what : table.skipped) warn_once("only points are converted, not " + what);
        if (from_.has_frames()) table.frame = frame;
        if (conversion_.fps) table.fps = conversion_.fps;
        if (extension_ == ".usda" && !table.fps) warn_once("has no frame rate, so USD will take 24; --fps sets it");

        auto file = std::make_unique<StagedFile>(to_.at(frame));
        write_points(table, extension_, *file, warn_once);
        commits_.add(std::move(file));
        if (extension_ == ".usda") add_to_model(table);
    }

    /// A USD stage must declare every attribute that any frame has. Empty frames may lack attributes, or their types.
    void add_to_model(const PointTable& table) {
        if (table.fps) model_.fps = table.fps;
        if (!table.emitter_names.empty()) model_.emitter_names = table.emitter_names;
        for (const Column& column : table.columns) {
            const auto known = std::ranges::find(model_.columns, column.name, &Column::name);
            if (known == model_.columns.end()) {
                model_.columns.push_back(column);
            } else if (table.count > 0) {
                *known = column;
            }
        }
    }

    const Conversion& conversion_;
    FileSequence from_, to_;
    std::string extension_;
    const WarningHandler& warn_;
    std::set<std::string> warned_;
    CommitQueue commits_;
    PointTable model_;  // This has no rows, only the columns and metadata for the USD stage.
};

}  // namespace

std::size_t convert_points(const Conversion& conversion, const WarningHandler& warn) {
    return Converter(conversion, warn).run();
}

}  // namespace mote
