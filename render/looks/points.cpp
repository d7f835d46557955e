#include <cmath>

#include "core/geometry/bounds.hpp"
#include "render/looks/look.hpp"
#include "render/looks/streak.hpp"
#include "render/tile_bins.hpp"

namespace mote {
namespace {

/// A moving camera's shutter is cut into this many straight parts.
constexpr int camera_path_parts = 8;

/// How many discs make a streak look continuous.
int stamp_count(const Disc& first, const Disc& last) {
    const double travel =
        std::sqrt(square(last.x - first.x) + square(last.y - first.y)) + std::abs(last.radius - first.radius);
    // Equal times are unequal distances when the depth changes.
    const double unevenness = greater(first.depth, last.depth) / lesser(first.depth, last.depth);
    const double wanted = travel * unevenness / greater(0.5, lesser(first.radius, last.radius) / 16);
    // A particle that passes through the lens would ask for thousands of discs the size of the picture.
    const double affordable = greater(16.0, 3e7 / square(greater(first.radius, last.radius) + 30));
    return 1 + static_cast<int>(lesser(wanted, affordable));
}

class PointSprites : public Sprites {
public:
    PointSprites(const Frame& frame, const EmitterSet& emitters, const Exposure& exposure, double intensity)
        : frame_(frame),
          exposure_(exposure),
          intensity_(intensity),
          picture_{0, 0, static_cast<double>(exposure.centre().width), static_cast<double>(exposure.centre().height)},
          moments_(moments_of(exposure)),
          bins_(exposure.centre().width, exposure.centre().height, frame.count,
                [&](std::size_t i) { return frame.is_from(emitters, i) ? cover_of(i) : TileBins::Cover{}; }) {}

    void draw(Tile& tile) const override {
        const PixelRect rect{1.0 * tile.left(), 1.0 * tile.top(), 1.0 * tile.right(), 1.0 * tile.bottom()};
        for (const std::uint32_t particle : bins_.of(tile.index())) {
            const Vec3f light = frame_.color[particle] * static_cast<float>(intensity_ * frame_.opacity[particle] /
                                                                            static_cast<double>(part_count()));
            for (std::size_t part = 0; part < part_count(); ++part)
                draw_streak(tile, rect, streak_of(particle, part), light);
            if (!tile.has_depth()) continue;
            const Vec3 position = frame_.position[particle].as<double>();
            const Disc sharp =
                Streak(exposure_.centre(), position, exposure_.centre(), position, frame_.radius[particle]).at(0);
            if (sharp.depth >= near_distance) mark_depth(tile, sharp);
        }
    }

private:
    struct CameraMoment {
        double time;
        View view;
    };

    static std::vector<CameraMoment> moments_of(const Exposure& exposure) {
        const int parts = exposure.camera_moves() ? camera_path_parts : 1;
        std::vector<CameraMoment> moments;
        for (int i = 0; i <= parts; ++i) {
            const double time = exposure.half_shutter() * (2.0 * i / parts - 1);
            moments.push_back({time, exposure.view_at(time)});
        }
        return moments;
    }

    std::size_t part_count() const { return moments_.size() - 1; }

    Streak streak_of(std::size_t particle, std::size_t part) const {
        const Vec3 position = frame_.position[particle].as<double>();
        const Vec3 velocity = exposure_.half_shutter() > 0 ? frame_.velocity[particle].as<double>() : Vec3{};
        const CameraMoment& first = moments_[part];
        const CameraMoment& last = moments_[part + 1];
        return {first.view, position + velocity * first.time, last.view, position + velocity * last.time,
                frame_.radius[particle]};
    }

    TileBins::Cover cover_of(std::size_t particle) const {
        if (frame_.opacity[particle] == 0 || frame_.radius[particle] == 0) return {};
        Bounds bounds;
        for (std::size_t part = 0; part < part_count(); ++part) {
            const Streak streak = streak_of(particle, part);
            const Streak::Interval seen = streak.within(picture_);
            if (seen.is_empty()) continue;
            for (const Disc& disc : {streak.at(seen.from), streak.at(seen.to)}) {
                bounds.add(Bounds::around({disc.x, disc.y, 0}, Vec3::all(disc.radius + filter_radius)));
            }
        }
        if (bounds.is_empty()) return {};
        const auto tile = [](double pixel, double size) {
            return static_cast<int>(lesser(greater(pixel, 0.0), size - 1)) / Tile::side;
        };
        const auto narrow = [](int value) { return static_cast<std::uint16_t>(value); };
        return {narrow(tile(bounds.low.x, picture_.right)), narrow(tile(bounds.high.x, picture_.right) + 1),
                narrow(tile(bounds.low.y, picture_.bottom)), narrow(tile(bounds.high.y, picture_.bottom) + 1)};
    }

    /// The discs are laid out along all of the streak that is seen, so that tiles agree on them.
    void draw_streak(Tile& tile, const PixelRect& rect, const Streak& streak, const Vec3f& light) const {
        const Streak::Interval here = streak.within(rect);
        if (here.is_empty()) return;
        if (streak.is_still()) return add_disc(tile, streak.at(0.5), light);

        const Streak::Interval seen = streak.within(picture_);
        const int count = stamp_count(streak.at(seen.from), streak.at(seen.to));
        const double spacing = (seen.to - seen.from) / count;
        const int end = std::min(count, static_cast<int>((here.to - seen.from) / spacing) + 1);
        for (int i = static_cast<int>((here.from - seen.from) / spacing); i < end; ++i) {
            add_disc(tile, streak.at(seen.from + (i + 0.5) * spacing), light * static_cast<float>(spacing));
        }
    }

    const Frame& frame_;
    const Exposure& exposure_;
    double intensity_;
    PixelRect picture_;
    std::vector<CameraMoment> moments_;
    TileBins bins_;
};

enum class Blend { add };

constexpr auto choice_names(Blend /*tag*/) { return std::to_array<std::string_view>({"add"}); }

class PointsLook : public Look {
public:
    void declare(Fields& fields) override {
        fields.add("blend", blend_, "Adds coverage × opacity × colour × intensity to what lies behind, and no alpha.");
        fields.add("intensity", intensity_, "", non_negative, "Multiplies the particles' colours.");
    }

    AttributeSet attributes() const override {
        return {Attribute::position, Attribute::radius, Attribute::color, Attribute::opacity};
    }

    void add_to(Stage& stage, const Frame& frame, const EmitterSet& emitters, const Exposure& exposure) const override {
        stage.sprites.push_back(std::make_unique<PointSprites>(frame, emitters, exposure, intensity_.at(frame.time)));
    }

private:
    Blend blend_ = Blend::add;
    Animated<double> intensity_ = 1.0;
};

}  // namespace

Type<Look> points_look_type() {
    return {"points", "Glowing discs of each particle's radius. The default look.", make_default<Look, PointsLook>};
}

}  // namespace mote
