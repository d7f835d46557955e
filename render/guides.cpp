#include "render/guides.hpp"

#include "core/geometry/direction_sampling.hpp"
#include "render/sprites/motion_path.hpp"

namespace mote {
namespace {

/// A guide draws at most this many of a mesh's triangles or of a list's points.
constexpr std::size_t max_parts = 1500;

/// Adds the lines of one guide's shape to a list.
class WireframeBuilder {
public:
    WireframeBuilder(const CameraView& view, const Pose& pose, const Vec3f& color, std::vector<GuideLine>& lines)
        : view_(view), pose_(pose), color_(color), lines_(lines) {}

    void draw(const Shape* shape, double time) {
        if (shape == nullptr) return draw_grid();
        if (const std::optional<Geometry> geometry = shape->geometry()) {
            if (const auto* const primitive = std::get_if<Primitive>(&*geometry)) return draw_primitive(*primitive);
            return mesh(std::get<MeshGeometry>(*geometry).meshes->interval_at(time + time_tolerance), time);
        }
        const std::span<const Vec3> points = shape->points();
        for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / max_parts) draw_cross(points[i]);
        if (shape->sampler() != nullptr)
            draw_cone(length(shape->sampler()->sample_surface({}).position), shape->cone_angle());
    }

private:
    /// Returns the length, in the shape's local coordinates, that spans `pixels` pixels at `point`.
    double pixels_at(const Vec3& point, double pixels) const {
        return pixels * length(pose_.to_world(point) - view_.position) / view_.focal_pixels /
               max_component(pose_.scale);
    }

    void draw_line(const Vec3& from, const Vec3& to) {
        lines_.push_back({pose_.to_world(from), pose_.to_world(to), color_});
    }

    /// Draws the closed curve that `point(cosine, sine)` traces over one turn.
    template <class Point>
    void draw_loop(Point point) {
        constexpr int sides = 48;
        const auto at = [&](int side) {
            const portable::SinCos turn = portable::sin_cos_turns((side + 0.5) / sides);
            return point(turn.cos, turn.sin);
        };
        for (int side = 0; side < sides; ++side) draw_line(at(side), at(side + 1));
    }

    void draw_cross(const Vec3& point) {
        for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}})
            draw_line(point - axis * pixels_at(point, 5), point + axis * pixels_at(point, 5));
    }

    void draw_grid() {
        for (int i = -10; i <= 10; ++i) {
            draw_line({1.0 * i, 0, -10}, {1.0 * i, 0, 10});
            draw_line({-10, 0, 1.0 * i}, {10, 0, 1.0 * i});
        }
    }

    void draw_cone(double radius, double degrees) {
        const portable::SinCos slant = portable::sin_cos_degrees(degrees);
        const double reach = pixels_at({}, 0.08 * view_.height);
        const auto rim = [&](const Vec3& outward, double along) {
            return outward * (radius + along * slant.sin) + Vec3{0, along * slant.cos, 0};
        };
        for (const double along : {0.0, reach}) draw_loop([&](double x, double z) { return rim({x, 0, z}, along); });
        for (const double turns : {0.0, 0.25, 0.5, 0.75})
            draw_line(rim(sample_unit_circle(turns), 0), rim(sample_unit_circle(turns), reach));
    }

    void draw_primitive(const Primitive& primitive) {
        const Vec3& half = primitive.half_size;
        const bool is_capsule = primitive.kind == Primitive::Kind::capsule;
        const double end = is_capsule ? primitive.straight : half.y;
        if (primitive.kind == Primitive::Kind::box) {
            for (const double a : {-1.0, 1.0}) {
                for (const double b : {-1.0, 1.0}) {
                    draw_line(half * Vec3{-1, a, b}, half * Vec3{1, a, b});
                    draw_line(half * Vec3{a, -1, b}, half * Vec3{a, 1, b});
                    draw_line(half * Vec3{a, b, -1}, half * Vec3{a, b, 1});
                }
            }
            return;
        }
        for (const double y : {-end, end})
            draw_loop([&](double x, double z) { return Vec3{half.x * x, y, half.z * z}; });
        for (const double turns : {0.0, 0.25, 0.5, 0.75}) {
            const Vec3 side = sample_unit_circle(turns) * half;
            if (!is_capsule) draw_line(side - Vec3{0, end, 0}, side + Vec3{0, end, 0});
            if (is_capsule && turns < 0.5)
                draw_loop([&](double out, double up) {
                    return side * out + Vec3{0, half.y * up + std::copysign(end, up), 0};
                });
        }
    }

    void mesh(const MeshSequence::FrameInterval& interval, double time) {
        const std::size_t count = interval.tree->triangles().size();
        for (std::size_t i = 0; i < count; i += 1 + count / max_parts) {
            const Corners corners = interval.tree->triangle(i, interval.fraction_at(time)).corners;
            for (std::size_t edge = 0; edge < 3; ++edge) draw_line(corners[edge], corners[(edge + 1) % 3]);
        }
    }

    const CameraView& view_;
    Pose pose_;
    Vec3f color_;
    std::vector<GuideLine>& lines_;
};

void draw_antialiased(const GuideLine& line, const CameraView& view, Image& image) {
    const Streak streak(view, line.from, view, line.to, 0);
    const TimeInterval visible = streak.within({0, 0, 1.0 * view.width, 1.0 * view.height});
    if (visible.is_empty()) return;
    const Vec3 first{streak.at(visible.from).x, streak.at(visible.from).y, 0};
    const Vec3 last{streak.at(visible.to).x, streak.at(visible.to).y, 0};
    // Each step along the major axis splits its coverage between two pixels along the minor axis.
    const int major = largest_axis(abs(last - first));
    const Vec3 size{1.0 * view.width, 1.0 * view.height, 0};
    const PixelSpan span((first[major] + last[major]) / 2, std::abs(last[major] - first[major]) / 2, 0,
                         static_cast<int>(size[major]));
    for (int step = span.begin; step < span.end; ++step) {
        const double minor =
            lerp(first, last, (step + 0.5 - first[major]) / (last[major] - first[major]))[1 - major] - 0.5;
        for (const double row : {std::floor(minor), std::floor(minor) + 1}) {
            if (!(row >= 0 && row < size[1 - major])) continue;
            Float4& pixel = major == 0 ? image.at(step, static_cast<int>(row)) : image.at(static_cast<int>(row), step);
            pixel = lerp(pixel, with_alpha(line.color, 1), static_cast<float>(1 - std::abs(row - minor)));
        }
    }
}

}  // namespace

std::vector<GuideLine> guide_lines(std::span<const Guide> guides, const CameraView& view, double time) {
    std::vector<GuideLine> lines;
    for (const Guide& guide : guides)
        WireframeBuilder(view, guide.trajectory.at(time, time + time_tolerance).pose, guide.color, lines)
            .draw(guide.shape.get(), time);
    return lines;
}

void draw_guides(std::span<const Guide> guides, const CameraShutter& shutter, Image& image) {
    for (const GuideLine& line : guide_lines(guides, shutter.centre(), shutter.frame_time()))
        draw_antialiased(line, shutter.centre(), image);
}

}  // namespace mote
