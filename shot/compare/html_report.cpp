#include "shot/compare/html_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/images/png_writer.hpp"
#include "shot/compare/diff_image.hpp"

namespace mote {
namespace {

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>mote diff</title>
<style>
body { margin: 0 auto; padding: 32px 24px; max-width: 1280px; background: #14171b; color: #d9dee4;
       font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 8px; font-size: 26px; } h1::first-letter { text-transform: uppercase; }
h2 { margin: 44px 0 8px; padding-top: 16px; border-top: 1px solid #2c333b; font-size: 19px; }
h3 { margin: 28px 0 4px; font-size: 16px; }
.differs { color: #ff8b8b; } .same { color: #8ddb8c; }
code, li, td { font: 13px/1.6 ui-monospace, monospace; } ul { margin: 4px 0 12px; padding-left: 20px; }
svg { width: 100%; max-width: 960px; } svg text { fill: #8b96a3; font-size: 12px; } .rule { stroke: #2c333b; }
.legend, figcaption { margin: 4px 0; color: #8b96a3; font-size: 13px; } .legend span { margin-right: 16px; }
i { display: inline-block; width: 12px; height: 10px; margin: 0 6px; } i.scale { width: 140px; }
.pictures { display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr)); gap: 16px; }
figure { margin: 0; } img { display: block; width: 100%; } .coarse img { image-rendering: pixelated; }
.wipe { position: relative; --at: 50%; }
.wipe img + img { position: absolute; inset: 0; clip-path: inset(0 0 0 var(--at)); }
.wipe::after { content: ""; position: absolute; inset: 0 auto 0 var(--at); border-left: 1px solid #fff; pointer-events: none; }
.wipe input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: ew-resize; }
.wipe:focus-within { outline: 1px solid #6cb6ff; }
.wipe b { position: absolute; top: 6px; padding: 0 7px; background: #000a; }
td { padding: 2px 16px 2px 0; vertical-align: top; } td:first-child { min-width: 16em; }
</style>
<script>
addEventListener("input", event => event.target.parentElement.style.setProperty("--at", event.target.value + "%"));
</script>
<body>
)";

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view group = bytes.substr(at, 3);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < 3; ++i)
            bits = bits << 8U | (i < group.size() ? static_cast<std::uint8_t>(group[i]) : 0U);
        for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
    }
    return text;
}

std::string image_tag(const DisplayImage& image, std::string_view label) {
    return fmt::format(R"(<img alt="{}" src="data:image/png;base64,{}">)", label, base64(encode_png(image)));
}

/// Picks the failing channel to illustrate. Visible ones come first: a depth that jumps by 1e10 says less than the
/// colour there.
const ChannelDiff* most_significant_diff(const Comparison& comparison) {
    const auto rank = [](const ChannelDiff& channel_diff) {
        constexpr auto visible =
            std::to_array<std::string_view>({"position", "R", "G", "B", "A", "density", "surface"});
        return std::tuple(channel_diff.fails, std::ranges::count(visible, channel_diff.name),
                          channel_diff.stats.max_error);
    };
    const auto best = std::ranges::max_element(comparison.channel_diffs, {}, rank);
    return best != comparison.channel_diffs.end() && best->fails ? &*best : nullptr;
}

std::string heat_caption(const DiffImage& diff_image) {
    std::string gradient;
    for (const double level : {0.0, 1 / 3.0, 2 / 3.0, 1.0}) {
        const Vec3 color = DiffImage::heat_color(level) * 255;
        gradient += fmt::format(",rgb({:.0f} {:.0f} {:.0f})", color.x, color.y, color.z);
    }
    const double top = diff_image.max_error();
    const std::string scale =
        top == 0 ? ""
                 : fmt::format(R"({}: {:.2g}<i class="scale" style="background:linear-gradient(90deg{})",
                               html_text(diff_image.focus()), top / 1000, gradient) +
                       fmt::format(R"x()"></i>{:.2g} )x", top);
    return scale + R"(<i style="background:#1ae6ff"></i>NaN, or on one side only)";
}

std::string pictures_of(const PairResult& result, const DiffCriteria& criteria) {
    const ChannelDiff* const focus = most_significant_diff(result.comparison);
    DiffImage diff_image(focus != nullptr ? focus->name : "");
    const FileContents ours = result.files.read(0);
    compare_contents(ours, result.files.read(1), criteria, &diff_image);
    if (diff_image.is_blank()) return "";
    const DisplayImage heat = diff_image.heat_map();
    return fmt::format(
        R"(<div class="pictures{}"><figure><div class="wipe">{}{}<b style="left:6px">A</b><b style="right:6px">B</b>)"
        R"(<input type="range" step="0.5" value="50" aria-label="Wipe from A to B"></div>)"
        R"(<figcaption>Drag to wipe. Seen {}.</figcaption></figure><figure>{}<figcaption>{}</figcaption></figure></div>)",
        heat.width < 600 ? " coarse" : "", image_tag(diff_image.picture(0), "A"), image_tag(diff_image.picture(1), "B"),
        diff_image.view(), image_tag(heat, "Heat map"), heat_caption(diff_image));
}

std::string findings_list(const PairResult& result) {
    std::vector<std::string> lines = result.comparison.findings();
    if (!result.error.empty()) lines.push_back(result.error);
    if (!result.note.empty()) lines.push_back(result.note);
    std::string items;
    for (const std::string& line : lines) items += fmt::format("<li>{}</li>", html_text(line));
    return fmt::format("<ul>{}</ul>", items);
}

/// Picks the two worst pairs of a series, and the first pair that differs.
std::vector<const PairResult*> pairs_to_illustrate(std::vector<const PairResult*> series) {
    std::erase_if(series, [](const PairResult* result) { return !result->differs() || !result->has_content; });
    if (series.empty()) return {};
    const PairResult* const first = series.front();
    std::ranges::stable_sort(series, std::greater(), [](const PairResult* result) {
        const ChannelDiff* const channel_diff = most_significant_diff(result->comparison);
        return channel_diff != nullptr ? channel_diff->stats.max_error : 0;
    });
    series.resize(min<std::size_t>(series.size(), 2));
    if (std::ranges::count(series, first) == 0) series.push_back(first);
    return series;
}

}  // namespace

std::string html_text(std::string_view text) {
    std::string escaped;
    for (const char c : printable(text)) {
        const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
        escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
    }
    return escaped;
}

std::string to_html(const Diff& diff, const DiffCriteria& criteria) {
    const PairResult* const first = diff.first_difference();
    std::string page(page_start);
    page += fmt::format(R"(<h1 class="{}">{}</h1><p>A: <code>{}</code><br>B: <code>{}</code></p>)",
                        first != nullptr || !diff.errors().empty() ? "differs" : "same",
                        html_text(describe_outcome(diff)), html_text(diff.a), html_text(diff.b));
    if (first != nullptr && first->files.frame)
        page += fmt::format("<p>The first difference is in frame {}.</p>", *first->files.frame);

    for (const std::string& what : diff.unread()) page += fmt::format("<p>Not compared: {}.</p>", html_text(what));

    std::map<std::string, std::vector<const PairResult*>> all_series;
    for (const PairResult& result : diff.results) all_series[result.files.series].push_back(&result);
    std::size_t pictures_left = 18;  // Each takes about a megabyte.
    for (const auto& [name, series] : all_series) {
        const auto is_notable = [](const PairResult* result) {
            return result->differs() || !result->error.empty() || !result->note.empty();
        };
        const bool has_findings = std::ranges::any_of(series, is_notable);
        page += fmt::format("\n<h2>{}{}</h2>\n", html_text(name),
                            has_findings ? "" : R"( <span class="same">matches</span>)");
        if (std::ranges::any_of(series, &PairResult::has_content)) page += plot_errors(series);
        for (const PairResult* result : pairs_to_illustrate(series)) {
            if (pictures_left == 0) break;
            --pictures_left;
            page += fmt::format("\n<h3>{}</h3>{}{}", html_text(result->files.name), findings_list(*result),
                                pictures_of(*result, criteria));
        }
        if (!has_findings) continue;
        page += fmt::format("\n<details{}><summary>Every finding</summary><table>",
                            pairs_to_illustrate(series).empty() ? " open" : "");
        for (const PairResult* result : series) {
            if (is_notable(result))
                page += fmt::format("<tr><td>{}</td><td>{}</td></tr>\n", html_text(result->files.name),
                                    findings_list(*result));
        }
        page += "</table></details>";
    }
    return page + "\n</body>\n</html>\n";
}

}  // namespace mote
