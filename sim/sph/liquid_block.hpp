#pragma once

#include "sim/colliders/near_contacts.hpp"
#include "sim/particles/particle_pool.hpp"
#include "sim/sph/sph_particles.hpp"

namespace mote {

/// What the SPH solver keeps for each particle from step to step.
struct SphColumns : SolverColumns {
    Lanes<float> pressure{};  ///< The first guess for the next step, in pascals.
    LaneFlags is_touching{};  ///< Set only if collisions have events or paint.

    /// Returns the columns of a block of a liquid, adding them if it has none.
    static SphColumns& of(ParticleBlock& block) {
        if (!block.solver_columns) block.solver_columns = std::make_unique<SphColumns>();
        return static_cast<SphColumns&>(*block.solver_columns);
    }

    std::unique_ptr<SolverColumns> make_blank() const override { return std::make_unique<SphColumns>(); }

    void copy_lane(std::size_t to, const SolverColumns* source, std::size_t from) override {
        const auto* const other = static_cast<const SphColumns*>(source);
        pressure[to] = other != nullptr ? other->pressure[from] : 0;
        is_touching[to] = other != nullptr ? other->is_touching[from] : 0;
    }
};

/// An emitter with a `liquid`, and the obstacles that hold it back.
struct LiquidBody {
    ParticlePool& pool;
    SourceLocation where;
    std::vector<std::uint16_t> obstacles;  ///< Indices into the solver's.
    ParticlePool::SpawnEventChunks spawn_events{};
    std::uint64_t particle_steps = 0;

    const LiquidSettings& settings() const { return *pool.emitter().settings().liquid; }
};

/// A block of a liquid's particles during one frame. It applies the scene's forces, finds the faces near each particle,
/// and moves the particles through the exact colliders and the events, as free particles move.
class LiquidBlock {
public:
    /// A face near a particle, as a plane.
    struct Face {
        Vec3 point;
        Vec3f normal, velocity;
        std::uint16_t obstacle;

        double distance_to(const Vec3& place) const { return dot(normal.as<double>(), place - point); }
    };
    /// The extremes among the particles that take part in a step.
    struct Extremes {
        std::size_t count = 0;
        double smallest = infinity, largest = 0;  ///< These are spacings.
        double crossings = 0;                     ///< The greatest speed, in spacings a second.
        double next_birth = infinity;
        Bounds bounds;

        void add(const Extremes& other);
    };

    LiquidBlock(LiquidBody& body, std::size_t index);

    const LiquidBody& body() const { return body_; }
    ParticleBlock& particles() const { return block_; }
    std::size_t born() const { return born_; }
    bool takes_part(std::size_t lane, double time) const { return !is_dead(block_.death[lane], time); }
    float spacing(std::size_t lane) const { return spacings_[lane]; }
    std::span<const Face> faces(std::size_t lane) const {
        return std::span(faces_).subspan(first_face_[lane], first_face_[lane + 1] - first_face_[lane]);
    }

    Extremes find_extremes(double time) const;
    /// Forgets the faces, so that a substep depends on nothing that a checkpoint lacks. Returns the longest step that
    /// the scene's forces allow.
    double begin_substep(double begin, double end);
    /// Applies the scene's forces to the velocities, and finds the faces. The obstacles are posed at `begin`, and have
    /// moved by up to `travel` since the last step.
    void begin_step(double begin, double end, std::span<const ColliderDistance> obstacles, double travel);
    /// Moves a particle at once, unless that would take it through a collider.
    void shift(std::size_t lane, const Vec3& displacement, double time);
    /// Moves the particles at their velocities, and adds those born meanwhile. The obstacles are posed at `end`.
    void end_step(double begin, double end, std::span<const ColliderDistance> obstacles);

private:
    /// `lead` is half of the way that the particle is expected to go before its faces are found again.
    void find_faces(std::size_t lane, const Vec3& lead, std::span<const ColliderDistance> obstacles,
                    std::vector<Face>& found);

    LiquidBody& body_;
    ParticleBlock& block_;
    std::vector<SpawnEvent>& spawn_events_;
    std::size_t born_;
    double substep_end_ = 0;
    Lanes<float> spacings_;
    Lanes<float> slack_{};  // How far a particle may move before its faces are found again.
    std::array<std::uint16_t, block_size + 1> first_face_{};
    std::vector<Face> faces_;
    // These are the velocities before the solve, and null unless impacts are recorded.
    std::unique_ptr<Vec3Lanes> arrival_velocities_;
};

}  // namespace mote
