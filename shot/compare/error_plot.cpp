#include <fmt/core.h>

#include <algorithm>

#include "shot/compare/html_report.hpp"

namespace mote {
namespace {

constexpr auto line_colors = std::to_array<std::string_view>(
    {"#ffb454", "#6cb6ff", "#8ddb8c", "#dcbdfb", "#f69d9d", "#e3e27a", "#6fd8cf", "#b9c2cc"});

constexpr auto channel_colors = std::to_array<std::string_view>({"#ff5c5c", "#3fcf5f", "#4d8dff", "#ffffff"});

/// An SVG plot of error against frame, on a logarithmic axis. A row above it marks the files that differ in structure
/// or by NaN, and a row below it marks exact matches.
class ErrorPlot {
public:
    explicit ErrorPlot(std::span<const PairResult* const> series) : series_(series) {
        double least = infinity;
        double most = 0;
        for (const PairResult* result : series) {
            for (const ChannelDiff& channel_diff : result->comparison.channel_diffs) {
                const double error = channel_diff.stats.max_error;
                if (error == 0 || std::isinf(error)) continue;
                least = min(least, error);
                most = max(most, error);
                if (names_.size() < line_colors.size() && std::ranges::count(names_, channel_diff.name) == 0)
                    names_.push_back(channel_diff.name);
            }
        }
        if (most == 0) return;
        high_decade_ = static_cast<int>(std::floor(std::log10(most))) + 1;
        low_decade_ = static_cast<int>(std::floor(std::log10(least)));
    }

    std::string figure() const {
        std::string svg =
            R"(<svg viewBox="0 0 960 280" role="img" aria-label="Largest difference against frame">)" + axes();
        std::string legend;
        for (std::size_t i = 0; i < names_.size(); ++i) {
            const std::size_t primary =
                names_[i].size() == 1 ? std::string_view("RGBA").find(names_[i]) : std::string::npos;
            const std::string_view color = primary < 4 ? channel_colors.at(primary) : line_colors.at(i);
            svg += line_of(names_[i], color);
            legend += fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", color, html_text(names_[i]));
        }
        for (const PairResult* result : series_) {
            const Comparison& comparison = result->comparison;
            const bool is_flagged = !comparison.structural_differences.empty() || !result->error.empty() ||
                                    std::ranges::any_of(comparison.channel_diffs,
                                                        [](const ChannelDiff& m) { return m.stats.non_finite > 0; });
            if (is_flagged)
                svg += dot(*result, flag_y, "#ff6b6b",
                           comparison.structural_differences.empty() ? "not a number, or not readable"
                                                                     : comparison.structural_differences[0]);
            if (!is_flagged && names_.empty()) svg += dot(*result, zero_y, line_colors[2], "the same");
        }
        return fmt::format(R"({}</svg><p class="legend">{}</p>)", svg, legend);
    }

private:
    static constexpr double left = 84, right = 936, flag_y = 16, top = 44, bottom = 216, zero_y = 244;

    int first_frame() const { return series_.front()->files.frame.value_or(0); }
    int last_frame() const { return series_.back()->files.frame.value_or(0); }

    double x_of(double frame) const {
        const double span = static_cast<double>(last_frame()) - first_frame();
        return left + 12 + (right - left - 24) * (span > 0 ? (frame - first_frame()) / span : 0.5);
    }
    double y_of_decade(double decade) const {
        return bottom + (top - bottom) * (decade - low_decade_) / (high_decade_ - low_decade_);
    }

    static std::string rule(double y, std::string_view label) {
        return fmt::format(
            R"(<path d="M{0} {2:.1f}H{1}" class="rule"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5}</text>)", left,
            right, y, left - 8, y + 4, label);
    }

    std::string axes() const {
        std::string svg = rule(flag_y, "structure") + rule(zero_y, "0");
        const int step = 1 + (high_decade_ - low_decade_) / 7;
        for (int decade = high_decade_; decade >= low_decade_ && !names_.empty(); decade -= step)
            svg += rule(y_of_decade(decade), fmt::format("{:g}", std::pow(10.0, decade)));
        const std::int64_t every = 1 + (std::int64_t{last_frame()} - first_frame()) / 12;
        for (std::int64_t frame = first_frame(); frame <= last_frame() && series_.front()->files.frame; frame += every)
            svg += fmt::format(R"(<text x="{:.1f}" y="270" text-anchor="middle">{}</text>)",
                               x_of(static_cast<double>(frame)), frame);
        return svg;
    }

    std::string dot(const PairResult& result, double y, std::string_view color, std::string_view what) const {
        return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"><title>{}: {}</title></circle>)",
                           x_of(result.files.frame.value_or(0)), y, series_.size() > 150 ? 2 : 3.5, color,
                           html_text(result.files.name), html_text(what));
    }

    std::string line_of(const std::string& name, std::string_view color) const {
        std::string points;
        std::string dots;
        for (const PairResult* result : series_) {
            const auto& channel_diffs = result->comparison.channel_diffs;
            const auto found = std::ranges::find(channel_diffs, name, &ChannelDiff::name);
            if (found == channel_diffs.end() || std::isinf(found->stats.max_error)) continue;
            const double error = found->stats.max_error;
            const double y = error > 0 ? y_of_decade(std::log10(error)) : zero_y;
            points += fmt::format("{:.1f},{:.1f} ", x_of(result->files.frame.value_or(0)), y);
            dots += dot(*result, y, color, fmt::format("{} {:.4g}", name, error));
        }
        return fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.5"/>{})", points, color,
                           dots);
    }

    std::span<const PairResult* const> series_;
    std::vector<std::string> names_;
    int low_decade_ = 0, high_decade_ = 1;
};

}  // namespace

std::string plot_errors(std::span<const PairResult* const> series) { return ErrorPlot(series).figure(); }

}  // namespace mote
