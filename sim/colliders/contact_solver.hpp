#pragma once

#include <array>
#include <span>

#include "sim/colliders/constraints.hpp"
#include "sim/colliders/flight.hpp"
#include "sim/colliders/obstacle.hpp"
#include "sim/emitters/emitter.hpp"

namespace mote {

/// The first face that an arc runs into.
Hit first_hit(std::span<const Obstacle* const> obstacles, const Arc& arc, std::span<const Face> ignored = {});

/// A blow, as opposed to lasting contact.
struct Impact {
    double time;  ///< From the start of the step.
    Vec3 position, normal;
    Vec3 velocity;         ///< As it leaves; as it arrives, if it is killed or sticks.
    double speed;          ///< Into the surface.
    std::uint32_t number;  ///< How many the particle has had before.
};

/// A part of the path between two events. Its times count from the start of the step.
struct Leg {
    Arc arc;
    double begin, end;
};

/// What happened during a step.
struct ContactLog {
    std::vector<Impact> impacts;
    std::vector<Leg> legs;
};

/// What the solver needs of a particle besides its motion.
struct Colliding {
    const Emitter& emitter;
    Origin origin;
    std::uint32_t impacts;
    bool was_grounded;
    ContactLog* log;  ///< Null if no one asks.
};

/// Carries one particle through one step, from event to event: impacts, the start of sliding, the
/// edge of a face, coming to a stop. Each is placed at its own time, so the outcome does not
/// depend on the step. Every move is swept, which is why nothing tunnels.
class ContactSolver {
public:
    struct Outcome {
        Vec3 position, velocity;
        bool touched;             ///< If not, the particle flew freely.
        const Obstacle* carrier;  ///< Null unless it ends sliding or resting on exactly one face.
        bool is_grounded;         ///< Some face carried it during the step.
        std::uint32_t impacts;
        Response ending;  ///< Unless `bounce`, the step ended early, at `time`.
        double time;
    };

    /// The acceleration and the drag rate hold for the whole step.
    ContactSolver(std::span<const Obstacle* const> obstacles, const Vec3& acceleration, double drag,
                  const Colliding& particle)
        : particle_(particle), obstacles_(obstacles), acceleration_(acceleration), drag_(drag) {}

    Outcome advance(const Vec3& position, const Vec3& velocity, double duration);

private:
    struct Contact {
        Face face;
        Touch touch;
        Vec3 where;      // Where it last touched.
        double support;  // The acceleration with which the face carries the particle; 0 if it does not.
    };

    /// The next stretch of motion under constant forces.
    struct Plan {
        Vec3 acceleration;
        Vec3 support{};  // The part of it that comes from faces pushing along their normals.
        double duration;
        bool is_curved = false;
        bool stops = false;  // Friction ends the slide when the duration is up.
        bool rests = false;
    };

    /// A few values, one for each of some contacts.
    template <class T>
    struct Few {
        std::array<T, most_contacts> items;
        std::size_t count = 0;

        void add(const T& item) { items[count++] = item; }
        std::span<T> all() { return {items.data(), count}; }
        std::span<const T> all() const { return {items.data(), count}; }
    };

    const Obstacle* sole_carrier() const { return carriers_.count == 1 ? carriers_.items[0].obstacle : nullptr; }
    Plan plan_motion(double longest);
    double find_support(Plan& plan);
    void add_friction(Plan& plan, double friction) const;
    Arc follow_curves(Arc arc) const;
    Hit first_edge(const Arc& arc) const;
    void move(const Flight& flight, const Arc& arc, double u, const Plan& plan);
    void forget_contacts(const Face& left_behind);
    Response strike(const Face& face, const Plan& plan, double time);
    void bounce(const Surface& surface, const Vec3& normal, double approach, double rebound);
    void settle(const Surface& surface, bool is_impact);
    void brake(double speed_lost, double share_kept);

    Colliding particle_;
    std::span<const Obstacle* const> obstacles_;
    Vec3 acceleration_;
    double drag_;
    double shortest_swerve_ = 0;  // In seconds.
    Vec3 position_{};
    Vec3 velocity_{};
    Few<Contact> contacts_;
    Few<Face> carriers_;  // The contacts with support.
    int strikes_in_place_ = 0;
    bool is_grounded_ = false;
};

}  // namespace mote
