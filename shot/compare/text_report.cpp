// This file formats a diff's findings as text and as JSON.

#include <fmt/core.h>

#include <algorithm>

#include "core/runtime/text.hpp"
#include "shot/compare/diff.hpp"
#include "shot/json.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

std::string heading_of(const PairResult& result) {
    const std::string name = printable(result.files.name);
    return result.files.frame ? fmt::format("frame {}, {}", *result.files.frame, name) : name;
}

/// Lists, for each attribute of each series that has any error, the frame where that error is largest.
std::string largest_errors(const Diff& diff, bool only_failing) {
    std::map<std::pair<std::string, std::string>, std::pair<const PairResult*, const ChannelDiff*>> largest;
    for (const PairResult& result : diff.results) {
        for (const ChannelDiff& channel_diff : result.comparison.channel_diffs) {
            if (channel_diff.stats.max_error == 0 || (only_failing && !channel_diff.fails)) continue;
            auto& entry = largest[{result.files.series, channel_diff.name}];
            if (entry.second == nullptr || channel_diff.stats.max_error > entry.second->stats.max_error)
                entry = {&result, &channel_diff};
        }
    }
    std::string text;
    for (const auto& [key, entry] : largest)
        text += fmt::format("  {}: {}\n", heading_of(*entry.first), entry.second->text());
    return text;
}

Json channel_diff_json(const ChannelDiff& channel_diff) {
    const ErrorStats& stats = channel_diff.stats;
    Json json{{"name", channel_diff.name},           {"same", !channel_diff.fails},
              {"tolerance", channel_diff.tolerance}, {"count", stats.count},
              {"outliers", stats.outliers},          {"not_finite", stats.non_finite},
              {"max_difference", stats.max_error}};
    if (stats.max_error > 0)
        json["worst"] = {{channel_diff.location_kind, channel_diff.location.size() == 1 ? Json(channel_diff.location[0])
                                                                                        : Json(channel_diff.location)},
                         {"a", channel_diff.in_a},
                         {"b", channel_diff.in_b}};
    return json;
}

}  // namespace

std::string describe_outcome(const Diff& diff) {
    std::vector<int> frames;
    std::size_t differing = 0;
    std::size_t compared = 0;
    for (const PairResult& result : diff.results) {
        compared += result.error.empty() && result.note.empty() ? 1 : 0;
        differing += result.differs() ? 1 : 0;
        if (result.differs() && result.files.frame && (frames.empty() || frames.back() != *result.files.frame))
            frames.push_back(*result.files.frame);
    }
    const std::size_t rest = diff.results.size() - compared;
    const std::string others = rest > 0 ? fmt::format("; {} more not compared", rest) : "";
    if (diff.results.size() == 1 && rest == 0) return differing > 0 ? "the files differ" : "the files match";
    if (differing == 0)
        return fmt::format("{} of files match{}{}", pluralize(compared, "pair"), compared == 1 ? "es" : "", others);
    return fmt::format(
        "{} of {} of files differ{}{}{}", differing, pluralize(compared, "pair"), differing == 1 ? "s" : "",
        frames.empty() ? "" : fmt::format(", in frame{} {}", frames.size() == 1 ? "" : "s", describe_frames(frames)),
        others);
}

std::string to_text(const Diff& diff) {
    const PairResult* const first = diff.first_difference();
    std::string text;
    if (first != nullptr && first->files.frame && diff.results.size() > 1)
        text = fmt::format("first difference: frame {}\n", *first->files.frame);
    std::vector<std::string> later;
    for (const PairResult& result : diff.results) {
        if (!result.note.empty()) text += fmt::format("{}: {}\n", heading_of(result), result.note);
        if (!result.differs()) continue;
        if (result.files.frame != first->files.frame) {
            later.push_back(fmt::format("  {}: {}\n", heading_of(result), result.comparison.findings().front()));
            continue;
        }
        text += heading_of(result) + ":\n";
        for (const std::string& line : result.comparison.findings()) text += fmt::format("  {}\n", line);
    }
    constexpr std::size_t max_listed = 12;
    if (!later.empty()) text += "later:\n";
    for (std::size_t i = 0; i < min(later.size(), max_listed); ++i) text += later[i];
    if (later.size() > max_listed) text += fmt::format("  and {} more; --json lists all\n", later.size() - max_listed);

    const std::string largest = first == nullptr || !later.empty() ? largest_errors(diff, first != nullptr) : "";
    if (!largest.empty()) text += (first != nullptr ? "largest:\n" : "largest of those allowed:\n") + largest;
    for (const std::string& what : diff.unread()) text += fmt::format("not compared: {}\n", what);
    return text + describe_outcome(diff) + "\n";
}

std::string to_json(const Diff& diff) {
    const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
    const PairResult* const first = diff.first_difference();
    Json json{{"same", first == nullptr && diff.errors().empty()},
              {"first_frame", first != nullptr ? or_null(first->files.frame) : Json()},
              {"differing", std::ranges::count_if(diff.results, &PairResult::differs)},
              {"files", Json::array()}};
    for (const PairResult& result : diff.results) {
        Json& entry = json["files"].emplace_back(Json{{"name", result.files.name},
                                                      {"frame", or_null(result.files.frame)},
                                                      {"a", or_null(result.files.a)},
                                                      {"b", or_null(result.files.b)},
                                                      {"kind", result.comparison.kind},
                                                      {"same", !result.differs() && result.error.empty()},
                                                      {"structure", result.comparison.structural_differences},
                                                      {"values", Json::array()}});
        for (const ChannelDiff& channel_diff : result.comparison.channel_diffs)
            entry["values"].push_back(channel_diff_json(channel_diff));
        if (!result.comparison.unread.empty()) entry["not_compared"] = result.comparison.unread;
        if (!result.error.empty()) entry["error"] = result.error;
        if (!result.note.empty()) entry["note"] = result.note;
    }
    return json_text(json);
}

}  // namespace mote
