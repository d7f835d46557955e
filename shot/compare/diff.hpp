#pragma once

#include "shot/compare/comparison.hpp"
#include "shot/compare/file_pairs.hpp"

namespace mote {

struct PairResult {
    FilePair files;
    Comparison comparison{};
    /// Whether both were read as caches, volumes, meshes or images.
    bool has_content = false;
    std::string error{};  ///< Why they could not be compared.
    std::string note{};   ///< What was not compared.

    bool differs() const { return comparison.differs(); }
};

struct Diff {
    std::string a, b;
    std::vector<PairResult> results;

    /// Null if none differs.
    const PairResult* first_difference() const;
    /// A line for each pair that could not be compared.
    std::string errors() const;
    /// What was not compared within the others.
    std::set<std::string> unread() const;
};

/// Holds one pair of files a thread in memory. Throws Error if there is nothing to compare.
Diff diff_files(const DiffInputs& inputs, const DiffCriteria& criteria);

/// "9 of 21 pairs of files differ, in frames 5-7"
std::string describe_outcome(const Diff& diff);

std::string to_text(const Diff& diff);
std::string to_json(const Diff& diff);
/// One self-contained page. The worst pairs are read again for its pictures.
std::string to_html(const Diff& diff, const DiffCriteria& criteria);

}  // namespace mote
