#include "shot/compare/file_pairs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/files/staged_file.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// Finds the frame in a file's name. It is the last number before the extension that does not follow a letter, as the 2
/// of v2 does. If the name has no such number, it is simply the last one.
FilePair pair_named(const std::string& name) {
    FilePair pair{name, name, {}, {}, {}};
    constexpr std::string_view digits = "0123456789";
    const std::size_t stem = name.size() - fs::path(name).extension().string().size();
    const auto number_before = [&](std::size_t limit) {
        const std::size_t last = name.substr(0, limit).find_last_of(digits) + 1;
        return std::pair(last > 0 ? name.find_last_not_of(digits, last - 1) + 1 : 0, last);
    };
    const auto follows_letter = [&](std::size_t at) {
        return at > 0 && std::string_view("._-/ ").find(name[at - 1]) == std::string_view::npos;
    };
    auto number = number_before(stem);
    auto alone = number;
    while (follows_letter(alone.first)) alone = number_before(alone.first);
    if (alone.second > name.rfind('/') + 1) number = alone;
    auto [begin, end] = number;
    if (end == 0) return pair;
    const bool is_negative = begin > 0 && name[begin - 1] == '-' &&
                             (begin == 1 || std::string_view("._/").find(name[begin - 2]) != std::string_view::npos);
    begin -= is_negative ? 1 : 0;
    int frame = 0;
    if (std::from_chars(name.data() + begin, name.data() + end, frame).ec != std::errc()) return pair;
    pair.frame = frame;
    pair.series.replace(begin, end - begin, "####");
    return pair;
}

bool is_excluded(const fs::path& relative, const std::vector<std::string>& globs) {
    return std::ranges::any_of(globs, [&](std::string glob) {
        while (glob.ends_with('/')) glob.pop_back();
        return fnmatch(glob.c_str(), relative.c_str(), 0) == 0 ||
               fnmatch(glob.c_str(), relative.filename().c_str(), 0) == 0;
    });
}

/// `above` holds the folders on the way here, so that a link back to one is not followed.
void list_files(const fs::path& root, const fs::path& relative, const DiffInputs& inputs, std::vector<fs::path> above,
                std::vector<std::string>& names) {
    std::error_code error;
    const fs::directory_iterator entries(root / relative, error);
    if (error) throw Error("{}: cannot be listed: {}", (root / relative).string(), error.message());
    above.push_back(root / relative);
    for (const fs::directory_entry& entry : entries) {
        const fs::path inner = relative / entry.path().filename();
        const auto is_entry = [&](const fs::path& other) { return fs::equivalent(entry.path(), other, error); };
        if (inner.filename() == metadata_folder || is_excluded(inner, inputs.excluded)) continue;
        const bool is_in_output_folder = relative.empty() || fs::exists(root / relative / metadata_folder, error);
        if (inner.filename() == preview_folder && is_in_output_folder && entry.is_directory(error)) continue;
        if (!entry.is_directory(error)) {
            names.push_back(inner.string());
        } else if (!is_entry(inputs.report_folder) && std::ranges::none_of(above, is_entry)) {
            list_files(root, inner, inputs, above, names);
        }
    }
}

/// Returns what a scene file shows, if that has times.
std::optional<ObjectSelection> timed_content_of(const FileSequence& side) {
    std::optional<ObjectSelection> content = !side.has_frames() && is_scene_file(side.given())
                                                 ? main_content_of(open_scene_file(side.given()))
                                                 : std::nullopt;
    return content && !content->times().is_empty() ? content : std::nullopt;
}

bool is_animated(const std::optional<ObjectSelection>& content) { return content && content->times().varies(); }

/// Pairs the frames of two sides, each a sequence or a file with times.
std::vector<FilePair> pair_frames(const std::array<FileSequence, 2>& sides,
                                  const std::array<std::optional<ObjectSelection>, 2>& contents,
                                  const std::string& series) {
    std::map<int, FilePair> by_frame;
    for (std::size_t side = 0; side < 2; ++side) {
        const std::optional<ObjectSelection>& content = contents[side];
        const FrameRate fps = content ? frame_rate_of(content->file()) : FrameRate{};
        for (const int frame : content ? frames_within(*content, fps) : sides[side].frames()) {
            const std::string name =
                content ? fmt::format("{} at frame {}", series, frame) : sides[side].at(frame).filename().string();
            FilePair& pair = by_frame.try_emplace(frame, FilePair{name, series, frame, {}, {}}).first->second;
            (side == 0 ? pair.a : pair.b) = sides[side].at(frame);
            if (content) pair.moments[side] = {*content, frame * fps.seconds / fps.frames};
        }
    }
    std::vector<FilePair> pairs;
    pairs.reserve(by_frame.size());
    for (auto& [frame, pair] : by_frame) pairs.push_back(std::move(pair));
    return pairs;
}

/// Returns a pair for each frame of two animated Alembic or glTF files in a folder, and otherwise the pair itself.
std::vector<FilePair> frames_of_pair(const FilePair& pair) {
    const FileFormat format = format_of_name(pair.name);
    if (!pair.a || !pair.b || (format != FileFormat::alembic && format != FileFormat::gltf)) return {pair};
    try {
        const std::array sides{FileSequence(*pair.a), FileSequence(*pair.b)};
        const std::array contents{timed_content_of(sides[0]), timed_content_of(sides[1])};
        if (contents[0] && contents[1] && std::ranges::any_of(contents, is_animated))
            return pair_frames(sides, contents, pair.name);
    } catch (const Error&) {  // Comparing them reports it, along with any other faults.
    }
    return {pair};
}

std::vector<FilePair> pair_folders(const DiffInputs& inputs) {
    std::map<std::string, FilePair> by_name;
    for (const fs::path* root : {&inputs.a, &inputs.b}) {
        std::vector<std::string> names;
        list_files(*root, {}, inputs, {}, names);
        for (const std::string& name : names) {
            FilePair& pair = by_name.try_emplace(name, pair_named(name)).first->second;
            (root == &inputs.a ? pair.a : pair.b) = *root / name;
            pair.is_from_folder = true;
        }
    }
    std::vector<FilePair> pairs;
    for (const auto& [name, pair] : by_name) std::ranges::move(frames_of_pair(pair), std::back_inserter(pairs));
    return pairs;
}

/// Returns a hint to append to an error about missing files, if either folder has previews.
std::string preview_advice(const DiffInputs& inputs) {
    std::error_code ignored;
    for (const fs::path& side : {inputs.a, inputs.b}) {
        if (fs::is_directory(side / preview_folder, ignored))
            return fmt::format("; previews are passed over unless you name {}", (side / preview_folder).string());
    }
    return "";
}

/// Throws Error for a frame that neither side has, which would otherwise pass unseen.
void keep_frames(const FrameSelection& frames, const DiffInputs& inputs, std::vector<FilePair>& pairs) {
    std::erase_if(pairs, [&](const FilePair& pair) { return !pair.frame || !frames.contains(*pair.frame); });
    std::set<int> present;
    for (const FilePair& pair : pairs) present.insert(*pair.frame);
    if (const std::optional<int> missing = frames.first_not_among(present))
        throw Error("--frames: neither {} nor {} has frame {}{}", inputs.a.string(), inputs.b.string(), *missing,
                    preview_advice(inputs));
}

std::string_view argument_kind(const FileSequence& argument) {
    if (argument.has_frames()) return "sequence";
    std::error_code error;
    const fs::file_status status = fs::status(argument.given(), error);
    if (error) throw Error("{}: cannot be read: {}", argument.given().string(), error.message());
    return fs::is_directory(status) ? "folder" : "file";
}

}  // namespace

std::vector<FilePair> pair_files(const DiffInputs& inputs) {
    const std::array sides{FileSequence(inputs.a), FileSequence(inputs.b)};
    std::array sorts{argument_kind(sides[0]), argument_kind(sides[1])};
    std::array<std::optional<ObjectSelection>, 2> contents;
    for (std::size_t side = 0; side < 2; ++side) {
        if (sorts[side] == "file") contents[side] = timed_content_of(sides[side]);
    }
    const bool has_frames =
        std::ranges::any_of(contents, is_animated) || std::ranges::any_of(sides, &FileSequence::has_frames);
    for (std::size_t side = 0; side < 2; ++side) {
        if (has_frames && contents[side]) sorts[side] = "sequence";
    }
    const std::string_view sort = sorts[0];
    if (sort != sorts[1])
        throw Error("{} is a {} and {} is a {}; give two files, two sequences or two folders", inputs.a.string(), sort,
                    inputs.b.string(), sorts[1]);
    if (sort != "folder" && !inputs.excluded.empty()) throw Error("--exclude: only applies to folders");
    if (sort == "file") {
        if (inputs.frames) throw Error("--frames: only applies to sequences and folders");
        FilePair pair = pair_named(inputs.a.filename().string());
        if (pair.frame != pair_named(inputs.b.filename().string()).frame) pair.frame.reset();
        pair.a = inputs.a;
        pair.b = inputs.b;
        return {pair};
    }
    std::vector<FilePair> pairs =
        sort == "folder" ? pair_folders(inputs) : pair_frames(sides, contents, inputs.a.filename().string());
    if (inputs.frames) keep_frames(*inputs.frames, inputs, pairs);
    std::ranges::stable_sort(pairs, {}, [](const FilePair& pair) { return std::pair(!pair.frame, pair.frame); });
    if (pairs.empty())
        throw Error("there is nothing to compare in {} and {}{}", inputs.a.string(), inputs.b.string(),
                    preview_advice(inputs));
    return pairs;
}

std::vector<FilePair> list_frames(const fs::path& path) {
    return argument_kind(FileSequence(path)) == "folder" ? pair_folders({path, path}) : pair_files({path, path});
}

}  // namespace mote
