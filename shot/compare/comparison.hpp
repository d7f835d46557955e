#pragma once

#include <cmath>
#include <span>

#include "core/math/portable_math.hpp"
#include "io/file_contents.hpp"
#include "shot/compare/diff_criteria.hpp"

namespace mote {

/// Returns the absolute difference. NaN equals only NaN, and is infinitely far from all else.
inline double abs_difference(double a, double b) {
    const double error = std::abs(a - b);
    const bool is_same = a == b || (std::isnan(a) && std::isnan(b));
    return is_same ? 0 : (std::isnan(error) ? infinity : error);
}

/// Raises each `errors[i]` to at least the absolute difference of `a[i]` and `b[i]`.
void accumulate_max_errors(std::span<const double> a, std::span<const double> b, std::span<double> errors);

/// Statistics of the errors in one attribute, grid or channel. They are added in a fixed order, and `location` is that
/// of the first occurrence of the largest error.
struct ErrorStats {
    using Coordinates = std::array<std::int64_t, 3>;

    std::uint64_t count = 0;
    std::uint64_t outliers = 0;    ///< The number of errors above the tolerance.
    std::uint64_t non_finite = 0;  ///< The number of infinite errors; any one fails the comparison.
    double max_error = 0;
    Coordinates location{};

    void add(double error, double tolerance, const Coordinates& at, std::uint64_t times = 1);
    /// Adds a run of errors whose locations start at `first` and count up along the first coordinate.
    void add(std::span<const double> errors, double tolerance, Coordinates first);
    void add(const ErrorStats& later);
};

/// The result of comparing one attribute, grid or channel of two files.
struct ChannelDiff {
    std::string name;
    std::string unit;  ///< What is counted, such as "particle", "voxel" or "pixel".
    double tolerance = 0;
    ErrorStats stats{};
    bool fails = false;

    /// These locate the largest error: for instance "id" and one number, "voxel" and three, or "pixel" and two.
    std::string location_kind{};
    std::vector<std::int64_t> location{};
    std::string in_a{}, in_b{};

    /// Sets `fails` from the statistics.
    void evaluate(const DiffCriteria& criteria);
    /// Returns a line such as "position: 3 of 100 particles differ; most, by 0.5, at id 7: (…) in A, (…) in B".
    std::string text() const;
};

/// The result of comparing the contents of two files, A and B.
struct Comparison {
    std::string kind;
    /// Differences that no tolerance excuses, each a sentence.
    std::vector<std::string> structural_differences;
    std::vector<ChannelDiff> channel_diffs;
    /// Descriptions of content in the files that was not compared.
    std::set<std::string> unread;

    bool differs() const;
    /// Returns a sentence for each difference.
    std::vector<std::string> findings() const;
    /// Records the names that one side lacks, and returns the shared ones. Ignored names are skipped.
    std::vector<std::string> match_names(std::string_view noun, const std::vector<std::string>& a,
                                         const std::vector<std::string>& b, const DiffCriteria& criteria);
    /// Notes that A and B disagree on `what`, if they do, and returns whether they agree.
    bool expect_same(std::string_view what, const std::string& a, const std::string& b);
};

/// Formats values as "0.5" or "(1, 2, 3)". Unless `in_full`, a number that is exactly a float32 is printed as one.
std::string values_text(std::span<const double> values, bool in_full = false);

class DiffImage;

/// Given a `diff_image`, this and the `compare_` functions below also draw what they compare into it.
Comparison compare_contents(const FileContents& a, const FileContents& b, const DiffCriteria& criteria,
                            DiffImage* diff_image = nullptr);

/// Options for comparing two PointTables, whose rows may be particles, or vertices of a mesh.
struct TableDiffOptions {
    std::string unit = "particle";
    std::string prefix{};  ///< This is prepended to each attribute's name.
    bool matches_by_id = true;
};

void compare_tables(const PointTable& a, const PointTable& b, const TableDiffOptions& rows,
                    const DiffCriteria& criteria, DiffImage* diff_image, Comparison& result);
void compare_grids(const VoxelGrid& a, const VoxelGrid& b, const std::string& name, const DiffCriteria& criteria,
                   DiffImage* diff_image, Comparison& result);
void compare_images(const ImageFile& a, const ImageFile& b, const DiffCriteria& criteria, DiffImage* diff_image,
                    Comparison& result);

}  // namespace mote
