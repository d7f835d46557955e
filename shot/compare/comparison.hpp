#pragma once

#include <cmath>
#include <span>

#include "core/math/portable_math.hpp"
#include "io/file_contents.hpp"
#include "shot/compare/diff_criteria.hpp"

namespace mote {

/// How far apart two values are. NaN equals only NaN, and is infinitely far from all else.
inline double abs_difference(double a, double b) {
    const double error = std::abs(a - b);
    const bool is_same = a == b || (std::isnan(a) && std::isnan(b));
    return is_same ? 0 : (std::isnan(error) ? infinity : error);
}

/// Raises each of `gaps` to that between the values in its place.
void accumulate_max_errors(std::span<const double> a, std::span<const double> b, std::span<double> errors);

/// The gaps of one attribute, grid or channel. Summed in a fixed order, the first of the largest is the worst.
struct ErrorStats {
    using Coordinates = std::array<std::int64_t, 3>;

    std::uint64_t count = 0;
    std::uint64_t outliers = 0;    ///< The tolerance.
    std::uint64_t non_finite = 0;  ///< Of those, the ones with an infinite gap, which nothing excuses.
    double max_error = 0;
    Coordinates location{};

    void add(double error, double tolerance, const Coordinates& at, std::uint64_t times = 1);
    /// For places that run on along their first coordinate.
    void add(std::span<const double> errors, double tolerance, Coordinates first);
    void add(const ErrorStats& later);
};

struct ChannelDiff {
    std::string name;
    std::string unit;  ///< "particle", "voxel", "pixel"
    double tolerance = 0;
    ErrorStats stats{};
    bool fails = false;

    /// Of the worst: "id" and one number, "voxel" and three, "pixel" and two.
    std::string location_kind{};
    std::vector<std::int64_t> location{};
    std::string in_a{}, in_b{};

    /// Decides `fails`.
    void evaluate(const DiffCriteria& criteria);
    /// "position: 3 of 100 particles differ; most, by 0.5, at id 7: (…) in A, (…) in B"
    std::string text() const;
};

struct Comparison {
    std::string kind;
    /// Differences that no tolerance excuses, each a sentence.
    std::vector<std::string> structural_differences;
    std::vector<ChannelDiff> channel_diffs;
    /// What the files hold besides, which was not compared.
    std::set<std::string> unread;

    bool differs() const;
    /// A sentence for each difference.
    std::vector<std::string> findings() const;
    /// Notes the names that one side lacks, and returns the shared ones. Both leave out the ignored.
    std::vector<std::string> match_names(std::string_view noun, const std::vector<std::string>& a,
                                         const std::vector<std::string>& b, const DiffCriteria& criteria);
    /// Notes that A and B disagree on `what`, if they do, and returns whether they agree.
    bool expect_same(std::string_view what, const std::string& a, const std::string& b);
};

/// "0.5", or "(1, 2, 3)". Unless `in_full`, each number has the digits of a float32, if it is one.
std::string values_text(std::span<const double> values, bool in_full = false);

class DiffImage;

/// With a sketch, each also draws what it compares.
Comparison compare_contents(const FileContents& a, const FileContents& b, const DiffCriteria& criteria,
                            DiffImage* diff_image = nullptr);

/// How a table's rows are spoken of and matched.
struct RowKind {
    std::string unit = "particle";
    std::string prefix{};  ///< Before each attribute's name.
    bool matches_by_id = true;
};

void compare_tables(const PointTable& a, const PointTable& b, const RowKind& rows, const DiffCriteria& criteria,
                    DiffImage* diff_image, Comparison& result);
void compare_grids(const VoxelGrid& a, const VoxelGrid& b, const std::string& name, const DiffCriteria& criteria,
                   DiffImage* diff_image, Comparison& result);
void compare_images(const ImageFile& a, const ImageFile& b, const DiffCriteria& criteria, DiffImage* diff_image,
                    Comparison& result);

}  // namespace mote
