#pragma once

#include "shot/compare/comparison.hpp"
#include "shot/compare/file_pairs.hpp"

namespace mote {

/// The outcome of comparing one pair of files.
struct PairResult {
    FilePair files;
    Comparison comparison{};
    /// True if both files were read as caches, volumes, meshes or images.
    bool has_content = false;
    std::string error{};  ///< The reason why the files could not be compared, if any.
    std::string note{};   ///< A message that says what was not compared, if anything.

    bool differs() const { return comparison.differs(); }
};

/// The outcome of `mote diff`: one result for each pair of files.
struct Diff {
    std::string a, b;
    std::vector<PairResult> results;

    /// Returns null if no pair differs.
    const PairResult* first_difference() const;
    /// Returns a line for each pair that could not be compared.
    std::string errors() const;
    /// Lists the content that was skipped within the pairs that were compared.
    std::set<std::string> unread() const;
};

/// Compares all pairs, with one pair per thread in memory. Throws Error if there is nothing to compare.
Diff diff_files(const DiffInputs& inputs, const DiffCriteria& criteria);

/// Returns a summary such as "9 of 21 pairs of files differ, in frames 5-7".
std::string describe_outcome(const Diff& diff);

std::string to_text(const Diff& diff);
std::string to_json(const Diff& diff);
/// Returns a self-contained HTML page. The worst pairs are read again to draw its images.
std::string to_html(const Diff& diff, const DiffCriteria& criteria);

}  // namespace mote
