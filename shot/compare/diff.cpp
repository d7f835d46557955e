#include "shot/compare/diff.hpp"

#include <algorithm>
#include <fstream>

#include "core/runtime/parallel.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/movies/mp4_reader.hpp"

namespace mote {
namespace {

/// Returns the offset of the first byte that differs. The files are read 1 MiB at a time.
std::optional<std::uintmax_t> first_unequal_byte(const std::filesystem::path& a, const std::filesystem::path& b) {
    std::array files{std::ifstream(a, std::ios::binary), std::ifstream(b, std::ios::binary)};
    std::array<std::string, 2> pieces;
    for (std::uintmax_t offset = 0;; offset += pieces[0].size()) {
        for (std::size_t side = 0; side < 2; ++side) {
            pieces[side].resize(std::size_t{1} << 20U);
            files[side].read(pieces[side].data(), std::ssize(pieces[side]));
            if (!files[side].good() && !files[side].eof()) throw read_error(side == 0 ? a : b);
            pieces[side].resize(static_cast<std::size_t>(files[side].gcount()));
        }
        if (pieces[0] != pieces[1])
            return offset + (std::ranges::mismatch(pieces[0], pieces[1]).in1 - pieces[0].begin());
        if (pieces[0].empty()) return std::nullopt;
    }
}

void compare_movies(PairResult& result) {
    const MovieInfo a = read_movie_info(*result.files.a);
    const MovieInfo b = read_movie_info(*result.files.b);
    Comparison& comparison = result.comparison;
    comparison.kind = "movie";
    comparison.expect_same("the size", fmt::format("{} x {}", a.width, a.height),
                           fmt::format("{} x {}", b.width, b.height));
    comparison.expect_same("the length", pluralize(a.frames, "frame"), pluralize(b.frames, "frame"));
    comparison.expect_same("the frame rate", fmt::format("{:.5g}", a.fps), fmt::format("{:.5g}", b.fps));
    if (!comparison.differs() && first_unequal_byte(*result.files.a, *result.files.b))
        result.note =
            "its size, length and rate match; its pictures are not compared, since an encoder's bytes may vary";
}

void compare_pair(const DiffCriteria& criteria, PairResult& result) {
    const FilePair& files = result.files;
    if (!files.a || !files.b) {
        result.comparison.structural_differences.push_back(
            fmt::format("the file is missing from {}", files.a ? 'B' : 'A'));
        return;
    }
    const FileKind kind = kind_of(*files.a);
    if (kind == FileKind::movie && kind == kind_of(*files.b)) return compare_movies(result);
    // USD without a frame number is a stage that plays the frames beside it, or else an input.
    const bool is_stage = files.is_from_folder && !files.frame && format_of_name(files.name) == FileFormat::usd &&
                          !is_point_cache(*files.a);
    if (!is_stage && (kind != FileKind::other || kind != kind_of(*files.b) || !files.is_from_folder)) {
        const FileContents ours = files.read(0);
        result.comparison = compare_contents(ours, files.read(1), criteria);
        result.has_content = true;
        return;
    }
    result.comparison.kind = "other";
    if (const std::optional<std::uintmax_t> byte = first_unequal_byte(*files.a, *files.b))
        result.comparison.structural_differences.push_back(fmt::format("byte {} differs", *byte));
}

}  // namespace

const PairResult* Diff::first_difference() const {
    const auto first = std::ranges::find_if(results, &PairResult::differs);
    return first == results.end() ? nullptr : &*first;
}

std::string Diff::errors() const {
    std::string lines;
    for (const PairResult& result : results) {
        if (!result.error.empty()) lines += (lines.empty() ? "" : "\n") + result.error;
    }
    return lines;
}

std::set<std::string> Diff::unread() const {
    std::set<std::string> all;
    for (const PairResult& result : results)
        all.insert(result.comparison.unread.begin(), result.comparison.unread.end());
    return all;
}

Diff diff_files(const DiffInputs& inputs, const DiffCriteria& criteria) {
    Diff diff{inputs.a.string(), inputs.b.string(), {}};
    for (FilePair& files : pair_files(inputs)) diff.results.push_back({std::move(files)});
    parallel_for(diff.results.size(), [&](std::size_t i) {
        PairResult& result = diff.results[i];
        try {
            // Without isolation, a thread that waits within one pair would load another.
            run_isolated([&] { compare_pair(criteria, result); });
        } catch (const Error& error) {
            result.error = error.what();
        }
    });
    if (!diff.errors().empty()) return diff;
    const bool has_content = std::ranges::any_of(diff.results, &PairResult::has_content);
    if (has_content) criteria.require_names_seen();
    const auto measured = [](const PairResult& result) {
        return !result.comparison.channel_diffs.empty() || (result.comparison.kind == "movie" && result.note.empty());
    };
    if (diff.first_difference() != nullptr || std::ranges::any_of(diff.results, measured)) return diff;
    const auto is_movie = [](const PairResult& result) { return result.comparison.kind == "movie"; };
    if (!has_content && std::ranges::any_of(diff.results, is_movie))
        throw Error(
            "{} and {}: the movies have the same size, length and rate but other bytes, and their pictures are not "
            "compared; compare images of the shot",
            diff.a, diff.b);
    throw Error("there is nothing to compare in {} and {}: {}", diff.a, diff.b,
                has_content ? "no attribute, grid or channel is left" : "no cache, volume, mesh or image");
}

}  // namespace mote
