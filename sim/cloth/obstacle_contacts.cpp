#include "sim/cloth/obstacle_contacts.hpp"

#include "core/geometry/closest_point.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

// These are shares of the cloth's mean edge.
constexpr double obstacle_gap = 0.05;
/// An obstacle is sharp if it falls away from its tangent plane by this much within a triangle.
constexpr double sharp_drop = 0.15;
/// A triangle that lies on a smooth obstacle is looked at again once it has moved this far.
constexpr double smooth_slack = 0.1;

/// One triangle against one obstacle.
class TriangleProbe {
public:
    TriangleProbe(const ClothSet& cloth, const ClothSet::Face& face, const ColliderDistance& obstacle, double seconds,
                  double travel)
        : face_(face),
          obstacle_(obstacle),
          corners_{cloth.start[face.corners[0]], cloth.start[face.corners[1]], cloth.start[face.corners[2]]},
          edge_(cloth.part_of(face.corners[0]).mean_edge),
          seconds_(seconds),
          travel_(travel) {}

    /// Returns how far the triangle may move from its start before it must be looked at again.
    double run(std::vector<ClothContact>& contacts) {
        const Vec3 centre = blend(corners_, Vec3::all(1.0 / 3));
        double radius = 0;
        for (const Vec3& corner : corners_) radius = max(radius, length(corner - centre));
        reach_ = 3 * radius + obstacle_gap * edge_ + travel_;
        const double clearance = obstacle_.clearance(centre, reach_) - radius - obstacle_gap * edge_;
        if (clearance > travel_) return clearance;

        std::array<Sample, 3> ends{sample_at({1, 0, 0}), sample_at({0, 1, 0}), sample_at({0, 0, 1})};
        double nearest = std::min({ends[0].distance, ends[1].distance, ends[2].distance});
        bool is_sharp = false;
        const auto consider = [&](const Sample& sample) {
            nearest = min(nearest, sample.distance);
            const auto drop_at = [&](std::size_t k) {
                return ends[k].distance - sample.distance -
                       dot(sample.normal, corners_[k] - blend(corners_, sample.weights));
            };
            if (std::max({drop_at(0), drop_at(1), drop_at(2)}) < sharp_drop * edge_) return;
            is_sharp = true;
            if (max_component(sample.weights) < 1 && sample.distance < 2 * obstacle_gap * edge_ + travel_)
                contacts.push_back(contact_at(sample));
        };
        if (dot(ends[0].normal, ends[1].normal) < 0.97 || dot(ends[0].normal, ends[2].normal) < 0.97) {
            for (int k = 0; k < 3; ++k) {
                if (face_.owns_edge[k]) consider(nearest_on_edge(ends[k], ends[(k + 1) % 3]));
            }
            consider(nearest_on_face());
        }
        return max(nearest - 2 * obstacle_gap * edge_, is_sharp ? 0 : smooth_slack * edge_);
    }

private:
    /// The obstacle as seen from a point of the triangle.
    struct Sample {
        Vec3 weights, normal;
        double distance;
        Vec3 velocity;
    };

    Sample sample_at(const Vec3& weights) const {
        const auto near = obstacle_.near(blend(corners_, weights), reach_);
        return near ? Sample{weights, near->normal, near->distance, near->velocity} : Sample{weights, {}, reach_, {}};
    }

    Sample nearest_on_edge(Sample from, Sample to) const {
        const Vec3 along = blend(corners_, to.weights) - blend(corners_, from.weights);
        for (int halving = 0; halving < 7 && dot(from.normal, along) < 0 && dot(to.normal, along) > 0; ++halving) {
            const Sample middle = sample_at((from.weights + to.weights) / 2);
            (dot(middle.normal, along) < 0 ? from : to) = middle;
        }
        return from.distance < to.distance ? from : to;
    }

    /// Projects back and forth between the triangle and the obstacle.
    Sample nearest_on_face() const {
        const Triangle triangle = Triangle::through(corners_[0], corners_[1], corners_[2]);
        Sample sample = sample_at(Vec3::all(1.0 / 3));
        for (int round = 0; round < 3; ++round) {
            const Vec3 on_obstacle = blend(corners_, sample.weights) - sample.normal * sample.distance;
            const ClosestPoint back = closest_point(triangle, on_obstacle, closest_feature);
            const Vec3 weights = triangle.barycentrics(on_obstacle - back.normal * back.distance);
            sample = sample_at(max_component(weights) > 1 - 1e-9
                                   ? Vec3{std::round(weights.x), std::round(weights.y), std::round(weights.z)}
                                   : weights);
        }
        return sample;
    }

    ClothContact contact_at(const Sample& sample) const {
        const double gap = gap_to_restore(sample.distance, obstacle_gap * edge_);
        const double surface =
            dot(sample.normal, blend(corners_, sample.weights) + sample.velocity * seconds_) - sample.distance;
        const ColliderSurface& material = obstacle_.surface();
        return {{face_.corners[0], face_.corners[1], face_.corners[2], face_.corners[2]},
                {sample.weights.x, sample.weights.y, sample.weights.z, 0},
                sample.normal,
                surface + gap,
                max(gap, 0.1 * obstacle_gap * edge_),
                material.response == CollisionResponse::stick ? 1e6 : material.friction,
                sample.velocity};
    }

    const ClothSet::Face& face_;
    const ColliderDistance& obstacle_;
    Corners corners_;
    double edge_, seconds_;
    double travel_;  // How far the two may near one another in this step.
    double reach_ = 0;
};

}  // namespace

ObstacleContacts::ObstacleContacts(const ClothSet& cloth, std::span<const SceneCollider> colliders)
    : travel_(cloth.rest.size()), due_(cloth.faces.size()) {
    for (const SceneCollider& collider : colliders) {
        const ColliderDistance distance = collider.distance_query();
        const auto stops = [&](const ClothSet::Part& part) { return collider.stops(part.pool.emitter().index()); };
        if (!distance.has_convex_free_space() && distance.surface().response != CollisionResponse::kill &&
            std::ranges::any_of(cloth.parts, stops))
            obstacles_.push_back({collider, distance});
    }
}

void ObstacleContacts::add_contacts(const ClothSet& cloth, double begin, double seconds,
                                    std::vector<ClothContact>& contacts) {
    double own_travel = 0;
    for (Obstacle& obstacle : obstacles_) {
        if (!obstacle.distance.moves()) continue;
        obstacle.distance.move_to(begin);
        own_travel = max(own_travel, obstacle.distance.travel(begin, begin + seconds, {}));
    }
    const auto move_of = [&](std::size_t vertex) {
        return length(cloth.end[vertex] - cloth.start[vertex]) + own_travel;
    };
    for (std::size_t i = 0; i < travel_.size(); ++i) travel_[i] += cloth.is_present[i] != 0 ? move_of(i) : 0;

    const auto contacts_of = [&](std::size_t first, std::size_t last) {
        std::vector<ClothContact> found;
        for (std::size_t i = first; i < last; ++i) {
            const ClothSet::Face& face = cloth.faces[i];
            const auto& [a, b, c] = face.corners;
            const double travel = travel_[a] + travel_[b] + travel_[c];
            if (travel < due_[i] || !face.is_whole) continue;
            const Vec3 moves{move_of(a), move_of(b), move_of(c)};
            double slack = infinity;
            for (const Obstacle& obstacle : obstacles_) {
                if (obstacle.collider.stops(cloth.part_of(a).pool.emitter().index()))
                    slack = min(
                        slack, TriangleProbe(cloth, face, obstacle.distance, seconds, max_component(moves)).run(found));
            }
            due_[i] = travel - (moves.x + moves.y + moves.z) + slack;
        }
        return found;
    };
    parallel_append(contacts, due_.size(), 512, contacts_of);
}

}  // namespace mote
