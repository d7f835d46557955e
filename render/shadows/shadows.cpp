#include "render/shadows/shadows.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/geometry/bulk.hpp"
#include "core/geometry/directions.hpp"
#include "core/memory.hpp"
#include "core/parallel_lists.hpp"
#include "core/sparse_grid.hpp"

namespace mote {
namespace {

constexpr int most_slices = 256;
/// The shadow of a particle gets no sharper than this.
constexpr double cells_a_radius = 16;

struct Casters {
    Bounds bounds;
    double finest = infinity;  // No map needs smaller cells.
};

/// Leaves out strays more than four standard deviations off, which would coarsen the shadow of all the rest.
Casters sprite_casters(const Stage& stage, const EmitterSet& emitters) {
    const Frame& frame = stage.frame;
    struct Part {
        Bounds bounds;
        Bulk bulk;
        double smallest = infinity, largest = 0;
    };
    const std::vector<Part> parts = parallel_parts(frame.count, 1 << 14, [&](std::size_t begin, std::size_t end) {
        Part part;
        for (std::size_t i = begin; i < end; ++i) {
            const double weight = frame.is_from(emitters, i) ? frame.opacity[i] * square<double>(frame.radius[i]) : 0;
            if (!(weight > 0)) continue;
            for (const double side : {-1.0, 1.0}) {
                const Vec3 position = frame.position[i].as<double>() + side * stage.half_travel(i);
                part.bounds.add(position);
                part.bulk.add(position, weight);
            }
            part.smallest = lesser<double>(part.smallest, frame.radius[i]);
            part.largest = greater<double>(part.largest, frame.radius[i]);
        }
        return part;
    });
    Bounds all;
    Bulk bulk;
    double smallest = infinity;
    double largest = 0;
    for (const Part& part : parts) {
        all.add(part.bounds);
        bulk.add(part.bulk);
        smallest = lesser(smallest, part.smallest);
        largest = greater(largest, part.largest);
    }
    if (all.is_empty()) return {};
    const Bounds near = bulk.within(4);
    const double margin = largest + 1e-6 * max_component(abs(bulk.mean()));
    return {Bounds{max(all.low, near.low), min(all.high, near.high)}.padded(margin), smallest / cells_a_radius};
}

Casters casters_on(const Stage& stage) {
    Casters casters;
    for (const Medium& medium : stage.media) {
        if (medium.optics.extinction == 0) continue;
        casters.bounds.add(medium.bounds());
        casters.finest = lesser(casters.finest, 1.5 * medium.voxel_size());
    }
    for (const SpriteSet& sprites : stage.sprites) {
        const Casters own = sprites.style->lit ? sprite_casters(stage, *sprites.emitters) : Casters{};
        if (own.bounds.is_empty()) continue;
        casters.bounds.add(own.bounds);
        casters.finest = lesser(casters.finest, own.finest);
    }
    return casters;
}

LightView view_along(const Vec3& axis, const Vec3& origin, bool is_perspective) {
    return {{origin, from_axis_frame({1, 0, 0}, axis), from_axis_frame({0, 1, 0}, axis), axis}, is_perspective};
}

Bounds as_seen(const LightView& view, const Bounds& box) {
    Bounds seen;
    for (unsigned i = 0; i < 8; ++i)
        seen.add(view.project({(i & 1U) != 0 ? box.high.x : box.low.x, (i & 2U) != 0 ? box.high.y : box.low.y,
                               (i & 4U) != 0 ? box.high.z : box.low.z}));
    return seen;
}

/// `metres` is the size of the bounds.
Vec3i cells_for(const Vec3& metres, double finest, int resolution) {
    const double cell = greater(finest, std::sqrt(metres.x * metres.y) / resolution);
    const Vec3 counts = metres / cell + Vec3::all(1);
    return min(counts, Vec3{4.0 * resolution, 4.0 * resolution, 1.0 * lesser(resolution, most_slices)}).as<int>();
}

std::vector<DeepMap> maps_for(const Stage& stage, const Casters& casters, const Lamp& lamp, int resolution) {
    const Vec3 middle = casters.bounds.centre();
    std::vector<DeepMap> maps;
    if (lamp.is_distant || length(middle - lamp.position) > 0.7 * length(casters.bounds.size())) {
        const LightView view = lamp.is_distant ? view_along(lamp.direction, middle, false)
                                               : view_along(normalized(middle - lamp.position), lamp.position, true);
        const Bounds seen = as_seen(view, casters.bounds);
        const double depth = lamp.is_distant ? 1 : seen.centre().z;
        maps.emplace_back(stage, view, seen,
                          cells_for(seen.size() * Vec3{depth, depth, 1}, casters.finest, resolution));
        return maps;
    }
    for (int face = 0; face < 6; ++face) {
        Vec3 axis{};
        axis[face / 2] = face % 2 == 0 ? 1 : -1;
        const LightView view = view_along(axis, lamp.position, true);
        const double depth = greater(as_seen(view, casters.bounds).high.z, 1e-6);
        maps.emplace_back(stage, view, Bounds{{-1, -1, 0}, {1, 1, depth}},
                          cells_for(Vec3::all(depth), casters.finest, resolution / 2));
    }
    return maps;
}

}  // namespace

Shadows::Shadows(const Stage& stage) : sky_lamps_(stage.lighting.sky_lamps()) {
    if (stage.lighting.lamps.empty() && sky_lamps_.empty()) return;
    const Casters casters = casters_on(stage);
    if (casters.bounds.is_empty()) return;

    const int resolution = stage.settings.shadow_resolution;
    lamps_.resize(stage.lighting.lamps.size());
    skies_.resize(sky_lamps_.size());
    parallel_for(lamps_.size(),
                 [&](std::size_t i) { lamps_[i] = maps_for(stage, casters, stage.lighting.lamps[i], resolution); });
    // The sky's shadows are soft.
    parallel_for(skies_.size(), [&](std::size_t i) {
        skies_[i] = maps_for(stage, casters, sky_lamps_[i], greater(resolution / 4, 16));
    });

    std::vector<DeepMap*> all;
    double bytes = 0;
    for (std::vector<Maps>* lights : {&lamps_, &skies_}) {
        for (Maps& maps : *lights) {
            for (DeepMap& map : maps) bytes += all.emplace_back(&map)->bytes();
        }
    }
    if (bytes > memory_limit())
        throw Error("the shadows need {}; lower 'render.shadow_resolution'", describe_bytes(bytes));
    parallel_for(all.size(), [&](std::size_t i) { all[i]->build(stage); });
}

BrickShares Shadows::of_lamp(std::size_t lamp, const Pose& placement) const {
    BrickShares shares;
    if (!lamps_.empty() && lamps_[lamp].size() == 1) {
        lamps_[lamp][0].at_voxels(placement, shares);
        return shares;
    }
    for (std::size_t i = 0; i < shares.size(); ++i)
        shares[i] = of_lamp(lamp, placement.to_world(SparseGrid::voxel_of(i).as<double>()));
    return shares;
}

float Shadows::of_sky(const Vec3& direction, const Vec3& point) const {
    if (skies_.empty()) return 1;
    const auto nearest =
        std::ranges::min_element(sky_lamps_, {}, [&](const Lamp& lamp) { return dot(lamp.direction, direction); });
    return of_sky_lamp(static_cast<std::size_t>(nearest - sky_lamps_.begin()), point);
}

}  // namespace mote
