#include "render/sprites/sprite_bvh.hpp"

#include "core/runtime/parallel_algorithms.hpp"
#include "core/simd/kernel.hpp"
#include "render/sprites/sprite.hpp"

namespace mote {
namespace {

constexpr float negligible_transmittance = 1e-3F;

/// Returns the texel of a billboard that faces the ray, filtered over the cone.
Float4 billboard_texel(const BillboardQuad& quad, const Vec3& offset, double cone_radius) {
    const double determinant = cross(quad.right, quad.down).z;
    const auto across = static_cast<float>(cross(offset, quad.down).z / determinant);
    const auto down = static_cast<float>(cross(quad.right, offset).z / determinant);
    if (!(max(std::abs(across), std::abs(down)) < 1)) return Float4{};
    const double texels = cone_radius / length(quad.right) * quad.texture->width() / 2;
    const auto at = [&](const MipMap* texture) {
        return texture->levels_for(texels).at((across + 1) / 2, (down + 1) / 2);
    };
    return quad.crossfade_weight > 0 ? lerp(at(quad.texture), at(quad.next), quad.crossfade_weight) : at(quad.texture);
}

}  // namespace

SpriteBvh::SpriteBvh(const RenderScene& scene, Purpose purpose, std::span<const SpriteId> sprites)
    : scene_(scene), purpose_(purpose), max_spread_(2 / std::sqrt(static_cast<float>(sprites.size()))) {
    const auto radius_of = [&](const SpriteId& id) {
        return purpose == Purpose::images ? Sprite(scene, scene.sprites[id.set], id.particle).reach()
                                          : scene.radius[id.particle];
    };
    Buffer<PrimitiveRef> boxes = parallel_map(sprites.size(), [&](std::size_t i) {
        const StreakPath streak = scene.streak_of(sprites[i].particle);
        const Bounds bounds = Bounds::around(streak.centre, abs(streak.half_travel) + Vec3::all(radius_of(sprites[i])));
        return PrimitiveRef{max(bounds.low, Vec3::all(-1e15)).as<float>(),
                            min(bounds.high, Vec3::all(1e15)).as<float>(), static_cast<std::uint32_t>(i)};
    });
    leaves_.resize(WideBvh::max_leaves(boxes.size(), 8));
    tree_ = WideBvh(boxes, 8, 0, [&](std::uint32_t index, std::span<const PrimitiveRef> own) {
        Leaf& leaf = leaves_[index] = Leaf();
        FloatBox box;
        for (int lane = 0; lane < std::ssize(own); ++lane) {
            const SpriteId id = leaf.sprites[lane] = sprites[own[lane].index];
            const SpriteSet& set = scene.sprites[id.set];
            const StreakPath streak = scene.streak_of(id.particle);
            leaf.centre.set_lane(lane, streak.centre.as<float>());
            leaf.half_travel.set_lane(lane, streak.half_travel.as<float>());
            leaf.radius[lane] = static_cast<float>(radius_of(id));
            if (purpose == Purpose::shadows || (set.billboards == nullptr && occludes(set.style->blend)))
                leaf.opacity[lane] = static_cast<float>(scene.shadow_opacity(set, id.particle));
            box.add(own[lane].box());
        }
        return ShutterBounds{box, box};
    });
}

/// The traversals, compiled for each instruction set.
class SpriteBvh::Queries {
public:
    /// Writes at most `room` hits, and returns how many there are. If it `gives_up`, it stops at the first without
    /// room.
    MOTE_KERNEL static std::size_t find(const SpriteBvh& bvh, const Cone& cone, Hit* hits, std::size_t room,
                                        bool gives_up) {
        std::size_t count = 0;
        float transmittance = 1;
        float farthest = 0;
        auto limit = static_cast<float>(min(cone.limit, 1e30));
        for_each_hit(bvh, cone, limit, [&](const Hit& hit, float opacity) {
            if (count < room) hits[count] = hit;
            if (++count > room && gives_up) return true;
            if (transmittance < negligible_transmittance || opacity == 0) return false;
            transmittance *= 1 - hit.coverage * opacity;
            farthest = max(farthest, hit.distance);
            if (transmittance < negligible_transmittance) limit = farthest;
            return false;
        });
        return count;
    }

    MOTE_KERNEL static float transmittance(const SpriteBvh& bvh, const Cone& cone,
                                           const std::array<SpriteId, 2>& skipped) {
        float transmittance = 1;
        const auto limit = static_cast<float>(min(cone.limit, 1e30));
        for_each_hit(bvh, cone, limit, [&](const Hit& hit, float opacity) {
            if (hit.sprite != skipped[0] && hit.sprite != skipped[1]) transmittance *= 1 - hit.coverage * opacity;
            return transmittance < negligible_transmittance;
        });
        return transmittance < negligible_transmittance ? 0 : transmittance;
    }

private:
    template <class Visit>
    static void for_each_hit(const SpriteBvh& bvh, const Cone& cone, const float& limit, Visit visit) {
        const Vec3f origin = cone.ray.origin.as<float>();
        const Vec3f direction = cone.ray.direction.as<float>();
        const float spread = min(cone.spread, bvh.max_spread_);
        // A streak runs from −1 to 1.
        const auto half_shutter = static_cast<float>(bvh.scene_.shutter.half_shutter());
        const float middle =
            half_shutter > 0 ? std::clamp(cone.ray.time / half_shutter, cone.shutter_share - 1, 1 - cone.shutter_share)
                             : 0;
        const Float8 first = broadcast(middle - cone.shutter_share);
        const Float8 last = broadcast(middle + cone.shutter_share);
        // In images, a sprite that lies on a surface shows whole, as it does to the camera.
        const float lift = bvh.purpose_ == Purpose::images ? 1 : 0;
        bvh.tree_.traverse<false>(
            BoxRay(origin, direction, bvh.tree_.error_margin(cone.ray.origin) + cone.width, spread), 0, limit,
            [&](std::uint32_t index) {
                const Leaf& leaf = bvh.leaves_[index];
                const Vec3x8 axis = broadcast(direction);
                const Vec3x8 offset = leaf.centre - broadcast(origin);
                const Float8 along = dot(offset, axis);
                const Float8 travel_along = dot(leaf.half_travel, axis);
                const Vec3x8 across = offset - axis * along;
                const Vec3x8 travel = leaf.half_travel - axis * travel_along;
                const Float8 travel_squared = dot(travel, travel) + 1e-30F;
                const Float8 nearest = -dot(across, travel) / travel_squared;
                const Vec3x8 gap = across + travel * nearest;
                const Float8 distance = along + travel_along * min(max(nearest, first), last);
                const Float8 radius = max(leaf.radius, cone.width + spread * distance);
                const Float8 is_still = travel_squared < square(radius) * 1e-4F ? broadcast(1.0F) : Float8{};
                const Float8 half_chord_squared = square(radius) - (is_still > 0 ? dot(across, across) : dot(gap, gap));
                for (unsigned lanes = movemask((half_chord_squared > 0) & (distance > 0) &
                                               (distance < limit + lift * leaf.radius) & (leaf.radius > 0));
                     lanes != 0;) {
                    const int lane = pop_lowest_lane(lanes);
                    const float half = std::sqrt(half_chord_squared[lane] / travel_squared[lane]);
                    const float share =
                        is_still[lane] > 0
                            ? 1
                            : (min(nearest[lane] + half, last[0]) - max(nearest[lane] - half, first[0])) /
                                  (2 * cone.shutter_share);
                    if (share > 0 &&
                        visit(Hit{distance[lane], share * square(leaf.radius[lane] / radius[lane]), leaf.sprites[lane]},
                              leaf.opacity[lane]))
                        return true;
                }
                return false;
            });
    }
};

void SpriteBvh::find(const Cone& cone, std::vector<Hit>& hits) const {
    constexpr std::size_t usual_room = 64;
    hits.clear();
    // The cone is no wider anywhere within the bounds than at their far corner.
    const Bounds& bounds = tree_.bounds();
    const Vec3 reach = max(abs(bounds.low - cone.ray.origin), abs(bounds.high - cone.ray.origin));
    if (points_away_from(cone.ray,
                         bounds.padded(cone.width + min(cone.spread, max_spread_) * (reach.x + reach.y + reach.z))))
        return;
    std::array<Hit, usual_room> few;
    std::size_t count = Queries::find(*this, cone, few.data(), few.size(), true);
    // Where sprites crowd, as in foam, a narrower cone has the same mean, and meets few enough to be quick.
    Cone narrower = cone;
    for (int narrowings = 1; count > usual_room && narrowings <= 2; ++narrowings) {
        narrower.spread = min(narrower.spread, max_spread_) / 4;
        narrower.width = min(narrower.width / 4, narrower.spread * static_cast<float>(max_component(bounds.size())));
        count = Queries::find(*this, narrower, few.data(), few.size(), narrowings < 2);
    }
    hits.assign(few.begin(), few.begin() + static_cast<std::ptrdiff_t>(min(count, usual_room)));
    hits.resize(count);
    if (count > usual_room) Queries::find(*this, narrower, hits.data(), count, false);
    std::ranges::sort(hits, {},
                      [](const Hit& hit) { return std::tuple(hit.distance, ~hit.sprite.set, ~hit.sprite.particle); });
}

double SpriteBvh::transmittance(const TimedRay& ray, double limit, const std::array<SpriteId, 2>& skipped) const {
    return points_away_from(ray, tree_.bounds()) ? 1 : Queries::transmittance(*this, {ray, limit}, skipped);
}

Float4 SpriteBvh::source_of(const Cone& cone, const Hit& hit) const {
    const SpriteSet& set = scene_.sprites[hit.sprite.set];
    const std::uint32_t particle = hit.sprite.particle;
    const auto intensity = static_cast<float>(set.style->intensity.at(scene_.frame.time));
    if (set.billboards == nullptr)
        return with_alpha(scene_.color[particle] * intensity, 1) * (scene_.opacity[particle] * hit.coverage);

    const Ray& ray = cone.ray;
    CameraView view = scene_.shutter.centre();
    const Vec3 level = cross(ray.direction, view.up);
    view.position = ray.origin;
    view.forward = ray.direction;
    if (length_squared(level) > 1e-12) view.right = normalized(level);
    view.up = cross(view.right, view.forward);
    const BillboardQuad quad = set.billboards->quad_of(scene_.frame, particle, view, Vec3f::all(intensity));
    const Float4 mean = quad.colored(quad.mean_texel());
    if (purpose_ == Purpose::shadows)
        return mean * (min(static_cast<float>(4 / pi), 1 / max(mean[3], 1e-6F)) * hit.coverage);
    const double cone_radius = cone.width + min(cone.spread, max_spread_) * hit.distance;
    if (cone_radius > quad.reach / 2 || !(quad.area() > 1e-9))
        return mean * (static_cast<float>(quad.area() / pi) * hit.coverage);
    const StreakPath streak = scene_.streak_of(particle);
    const double half_shutter = scene_.shutter.half_shutter();
    const Vec3 offset =
        (ray.origin - streak.centre - streak.half_travel * (half_shutter > 0 ? cone.ray.time / half_shutter : 0)) /
        quad.reach;
    return quad.colored(
        billboard_texel(quad, {dot(offset, view.right), -dot(offset, view.up), 0}, cone_radius / quad.reach));
}

}  // namespace mote
