#include "render/paint/paint_texture.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"

namespace mote {
namespace {

/// A particle that is off the surface for longer than this, in seconds, starts a new stroke.
constexpr double max_stroke_gap = 0.1;

/// Strokes are rasterized in batches of this many, which bounds the memory of their dabs.
constexpr std::size_t batch_size = 1024;

}  // namespace

void PaintTexture::rasterize_segment(const PaintSegment& mark, std::vector<TexelCoverage>& coverages) const {
    const Vec3 from = mark.from * scale_;
    const Vec3 along = mark.to * scale_ - from;
    // The segment is cut into short pieces, whose bounding boxes hold few texels that it misses.
    const int pieces = 1 + static_cast<int>(min(length(along) / (2 * brush_.radius), 1e4));
    const Vec3 step = along / pieces;
    for (int piece = 0; piece < pieces; ++piece) {
        const Vec3 start = from + step * piece;
        texel_grid_.for_each_in(
            Bounds{min(start, start + step), max(start, start + step)}.padded(brush_.radius +
                                                                              texel_grid_.largest_texel()),
            [&](const TexelGrid::Texel& texel) {
                const Vec3 offset = texel.position.as<double>() - start;
                const double fraction =
                    step == Vec3{} ? 0 : std::clamp(dot(offset, step) / length_squared(step), 0.0, 1.0);
                const double fade = max<double>((1 - brush_.hardness) * brush_.radius, texel.size) + 1e-12;
                const double inside =
                    min((brush_.radius + texel.size / 2 - length(offset - step * fraction)) / fade, 1.0);
                if (inside > 0)
                    coverages.push_back(
                        {texel.index, static_cast<float>(smoothstep(inside) * brush_.opacity * mark.opacity)});
            });
    }
}

/// A stroke is as opaque at each texel as its strongest segment, so new segments add only the opacity that is missing.
std::vector<PaintTexture::Dab> PaintTexture::extend_stroke(Stroke& stroke, std::span<const PaintSegment> marks) const {
    std::vector<Dab> dabs;
    std::vector<TexelCoverage> coverages;
    while (!marks.empty()) {
        if (marks.front().begin > stroke.last_touch + max_stroke_gap) stroke.coverages.clear();
        Dab& dab = dabs.emplace_back(Dab{marks.front().color, {}});
        coverages.clear();
        do {
            rasterize_segment(marks.front(), coverages);
            stroke.last_touch = marks.front().end;
            marks = marks.subspan(1);
        } while (!marks.empty() && marks.front().begin <= stroke.last_touch + max_stroke_gap &&
                 marks.front().color == dab.color);

        std::ranges::sort(coverages, {},
                          [](const TexelCoverage& coverage) { return std::pair(coverage.texel, -coverage.alpha); });
        coverages.erase(std::ranges::unique(coverages, {}, &TexelCoverage::texel).begin(), coverages.end());
        const auto known = static_cast<std::ptrdiff_t>(stroke.coverages.size());
        for (const TexelCoverage& coverage : coverages) {
            const auto old = std::ranges::lower_bound(stroke.coverages.begin(), stroke.coverages.begin() + known,
                                                      coverage.texel, {}, &TexelCoverage::texel);
            const bool is_new = old == stroke.coverages.begin() + known || old->texel != coverage.texel;
            const float before = is_new ? 0 : old->alpha;
            if (coverage.alpha <= before) continue;
            dab.coverages.push_back({coverage.texel, (coverage.alpha - before) / (1 - before)});
            (is_new ? stroke.coverages.emplace_back() : *old) = coverage;
        }
        std::ranges::inplace_merge(stroke.coverages, stroke.coverages.begin() + known, {}, &TexelCoverage::texel);
    }
    return dabs;
}

void PaintTexture::add(std::span<const PaintSegment> marks, double time) {
    struct StrokeTask {
        Stroke* stroke;
        std::span<const PaintSegment> marks;
    };
    std::vector<StrokeTask> tasks;
    for (auto first = marks.begin(); first != marks.end();) {
        const auto end = std::find_if(first, marks.end(),
                                      [&](const PaintSegment& mark) { return mark.stroke_key != first->stroke_key; });
        tasks.push_back({&strokes_[first->stroke_key], {first, end}});
        first = end;
    }
    std::ranges::stable_sort(tasks, {}, [](const StrokeTask& task) { return task.marks.front().begin; });

    for (std::size_t first = 0; first < tasks.size(); first += batch_size) {
        std::vector<std::vector<Dab>> dabs(min(batch_size, tasks.size() - first));
        parallel_for(dabs.size(),
                     [&](std::size_t i) { dabs[i] = extend_stroke(*tasks[first + i].stroke, tasks[first + i].marks); });
        for (const std::vector<Dab>& own : dabs) {
            for (const Dab& dab : own) {
                for (const TexelCoverage& coverage : dab.coverages)
                    bitmap_.pixels[coverage.texel] =
                        lerp(bitmap_.pixels[coverage.texel], with_alpha(dab.color, 1), coverage.alpha);
            }
        }
    }
    std::erase_if(strokes_, [&](const auto& entry) { return entry.second.last_touch + max_stroke_gap < time; });
}

void PaintTexture::serialize(Archive& archive) {
    archive.items(bitmap_.pixels.data(), bitmap_.pixels.size());
    if (archive.is_loading()) strokes_.clear();
    auto stored = strokes_.begin();
    for (std::size_t left = archive.serialize_value(strokes_.size()); left > 0; --left) {
        Stroke& stroke =
            strokes_[archive.serialize_value(archive.is_loading() ? PaintSegment::StrokeKey{} : (stored++)->first)];
        archive(stroke.last_touch);
        archive.list(stroke.coverages);
    }
}

}  // namespace mote
