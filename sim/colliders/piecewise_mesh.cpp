// A mesh as a piecewise obstacle, whose pieces are its triangles.

#include "sim/colliders/mesh_births.hpp"
#include "sim/colliders/obstacle_kinds.hpp"
#include "sim/colliders/piecewise_obstacle.hpp"

namespace mote {
namespace {

Firmness firmness_of(const Shell& shell, bool is_container) {
    if (is_container) return Firmness::boundary;
    return shell.is_solid ? Firmness::solid : Firmness::sheet;
}

class PiecewiseMesh : public PiecewiseObstacle {
public:
    PiecewiseMesh(const Shell& shell, const Trajectory& trajectory, bool is_container, const Surface& surface)
        : PiecewiseObstacle(trajectory, surface, firmness_of(shell, is_container)),
          shell_(shell),
          is_container_(is_container) {}

    bool moves() const override { return PiecewiseObstacle::moves() || shell_.meshes->deforms(); }

    void begin_frame(double time) override {
        MeshSequence::Stage next = shell_.meshes->stage_at(time + time_tolerance);
        if (next.tree != stage_.tree) earlier_ = std::exchange(stage_, std::move(next));
    }

    void flag(const Paths& paths, LaneFlags& flags) const override {
        const Pose pose = trajectory().at(paths.begin, paths.begin - time_tolerance).pose;
        const Bounds& own = stage_.tree->bounds();
        const double arm = length(max(abs(own.low), abs(own.high)) * pose.scale);
        const double margin = trajectory().travel(paths.begin, paths.end(), arm) +
                              4 * widest_skin_at(abs(pose.position) + Vec3::all(arm));
        LaneFlags in_bounds{};
        flag_in_bounds(paths, pose.to_world(own).padded(margin + largest_radius(paths)), in_bounds);
        for_each_flagged(in_bounds, paths.lanes, [&](std::size_t i) {
            if (flags[i] != 0) return;
            const Arc hull = paths.hull(i);
            const double reach = length(hull.bulge()) + margin + (reads_radius() ? paths.radius[i] : 0);
            stage_.tree->find({pose.to_local(hull.start), pose.to_local(hull.end), Vec3::all(reach) / pose.scale,
                               stage_.share_at(paths.begin), stage_.share_at(paths.end())},
                              found(), true);
            flags[i] = found().empty() ? 0 : 1;
        });
    }

    bool admit(Newborn& particle, int attempt) const override {
        const Posed body = posed(particle.now);
        const PlacedMesh mesh = placed(body);
        if (shell_.is_solid && cross_to_free_side(mesh, is_container_, particle, attempt)) return true;

        // Off the triangle that it is deepest in; the next attempt sees to the others.
        Gap deepest{{{}, infinity, 0, 0}};
        std::uint32_t piece = 0;
        for (const std::uint32_t candidate :
             candidates(Passage::jump(particle.position, particle.position, particle.now))) {
            const Gap here = gap(candidate, nearest_feature, particle.position, body);
            if (here.distance >= deepest.distance) continue;
            deepest = here;
            piece = candidate;
        }
        const double skin = skin_at(particle.position, deepest.normal);
        if (deepest.distance >= body.now.radius + 0.4 * skin) return false;
        const bool is_on_sheet = deepest.distance < birth_tolerance_at(particle.position, deepest.normal);
        // Far from the origin the skin is wide, and a move by that much could pass another part of the mesh.
        if (!is_on_sheet && body.now.radius == 0 && skin > 4 * deepest.distance) return false;
        if (is_on_sheet) {
            const Triangle triangle = mesh.triangle(piece);
            const double side = shell_.is_solid ? free_side(mesh, is_container_, particle.position, triangle.normal)
                                                : side_at_birth(mesh, particle, triangle.normal, deepest.velocity);
            deepest.normal = side * triangle.normal;
            deepest.distance = side * triangle.height_of(particle.position);
        }
        // Not through another part of the mesh, which may be nearer than the particle is wide.
        const Vec3 goal = particle.position - deepest.normal * clearance(deepest, particle.position, body);
        const Vec3 from = body.pose.to_local(particle.position + deepest.normal * skin);
        const Vec3 way = body.pose.to_local(goal + deepest.normal * (2 * skin)) - from;
        if (body.now.radius > 0 && stage_.tree->intersect({from, normalized(way)}, length(way), mesh.share, true)) {
            if (deepest.distance >= skin / 2) return false;
            particle.position += deepest.normal * (skin - deepest.distance);
        } else {
            particle.position = goal;
        }
        return true;
    }

    Vec3 on_canvas(std::uint32_t face, const Vec3& position, const Instant& now) const override {
        const std::uint32_t piece = face / feature_count;
        const Triangle triangle = placed(posed(now)).triangle(piece);
        const Nearest nearest = nearest_on(triangle, position, nearest_feature);
        const TriangleMesh& mesh = shell_.meshes->mesh();
        const auto& [a, b, c] = mesh.triangles[stage_.tree->source(piece)];
        return blend({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]},
                     triangle.weights_of(position - nearest.normal * nearest.distance));
    }

    bool encloses(const Vec3& point, const Instant& now) const override {
        return (shell_.is_solid || shell_.meshes->interior().open_edges() == 0) && placed(posed(now)).contains(point);
    }

    /// Every frame of a sequence changes its velocity. That either presses on a resting particle at
    /// once, or lets it drop back later at the same speed.
    double jolt(std::uint32_t face, const Vec3& position, const Instant& now) const override {
        const double of_keys = PiecewiseObstacle::jolt(face, position, now);
        if (!stage_.tree->deforms()) return of_keys;
        const std::uint32_t piece = face / feature_count;
        const Posed body = posed(now);
        const Vec3 weights = placed(body).triangle(piece).weights_of(position);
        const Vec3 change = blend(stage_.tree->shift(piece), weights) * stage_.rate -
                            (earlier_.tree ? blend(earlier_.tree->shift(piece), weights) * earlier_.rate : Vec3{});
        const Vec3 normal = gap(piece, face % feature_count, position, body).normal;
        const double speed = dot(body.pose.turn(change * body.pose.scale), normal);
        return of_keys + (speed * (now.time - stage_.begin) <= 2 * skin_at(position, normal) ? std::abs(speed) : 0);
    }

private:
    static std::vector<std::uint32_t>& found() {
        thread_local std::vector<std::uint32_t> triangles;
        return triangles;
    }

    PlacedMesh placed(const Posed& body) const {
        return {*shell_.meshes, *stage_.tree, body.pose, stage_.share_at(body.now.time)};
    }

    Gap gap(std::uint32_t piece, std::uint32_t feature, const Vec3& point, const Posed& body) const override {
        const Triangle triangle = placed(body).triangle(piece);
        Gap gap{nearest_on(triangle, point, feature)};
        const Vec3 nearest = point - gap.distance * gap.normal;
        gap.velocity = body.velocity_at(nearest);
        if (stage_.rate == 0) return gap;

        Corners velocities = stage_.tree->shift(piece);
        for (Vec3& velocity : velocities) {
            velocity = body.pose.turn(velocity * body.pose.scale) * stage_.rate;
            gap.flex_speed = greater(gap.flex_speed, length(velocity));
        }
        gap.velocity += blend(velocities, triangle.weights_of(nearest));
        const auto& [a, b, c] = triangle.corners;
        const double twisting = length(velocities[1] - velocities[0]) * length(c - a) +
                                length(velocities[2] - velocities[0]) * length(b - a);
        gap.flex = twisting > 0 ? twisting / std::abs(triangle.twice_area()) : 0;
        return gap;
    }

    std::span<const std::uint32_t> candidates(const Passage& passage) const override {
        const Posed first = posed(passage.start);
        const Posed last = posed(passage.at(1));
        const Vec3 from = first.pose.to_local(passage.arc.start);
        const Vec3 to = last.pose.to_local(passage.arc.end);
        const Vec3 middle = posed(passage.at(0.5)).pose.to_local(passage.arc.at(0.5));
        const double swerve = trajectory()
                                  .pace(first.now.time, last.now.time, first.now.side)
                                  .acceleration_at(length(passage.arc.start - first.pose.position)) *
                              square(passage.duration) / 8;
        const double reach =
            greater(first.now.radius, last.now.radius) + swerve + 2 * widest_skin_at(passage.arc.start);
        stage_.tree->find(
            {from, to, abs(2 * middle - from - to) + Vec3::all(reach) / min(first.pose.scale, last.pose.scale),
             stage_.share_at(first.now.time), stage_.share_at(last.now.time)},
            found());
        return found();
    }

    Vec3 deformed(std::uint32_t piece, const Vec3& local, const Instant& from, const Instant& to) const override {
        if (stage_.rate == 0) return local;
        const Triangle first = stage_.tree->triangle(piece, stage_.share_at(from.time));
        const Triangle last = stage_.tree->triangle(piece, stage_.share_at(to.time));
        return blend(last.corners, first.weights_of(local)) + last.normal * first.height_of(local);
    }

    Shell shell_;
    bool is_container_;
    MeshSequence::Stage stage_, earlier_;
};

}  // namespace

std::unique_ptr<Obstacle> make_piecewise(const Shell& shell, const Trajectory& trajectory, bool is_container,
                                         const Surface& surface) {
    return std::make_unique<PiecewiseMesh>(shell, trajectory, is_container, surface);
}

}  // namespace mote
