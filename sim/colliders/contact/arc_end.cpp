#include "sim/colliders/contact/arc_end.hpp"

namespace mote {
namespace {

/// How fast, in m/s, a particle that has had to overlap a face is moved back out.
constexpr double recovery_speed = 1;

/// An arc overshoots a curve if the normal's turn has less than this cosine.
constexpr double min_curve_cosine = 0.5;

constexpr double height_tolerance = min_skin * rounding_fraction;

/// No sweep guards a supporting face. So an arc may come no lower than its start, or than `level`, which is a height.
double lowest_height(const Contact& contact, const BezierArc& arc, double level) {
    return min(contact.contact_point.height_at(arc.start), level);
}

/// True if a point of an arc, at this height over a face, is too deep for the particle to stop there.
bool is_too_deep(const Contact& contact, const BezierArc& arc, double height, double skin) {
    return height < lowest_height(contact, arc, skin * stopping_level / 2) - height_tolerance;
}

/// Returns the offset that meets the supporting faces' constraints as equalities, without pushing into another touched
/// face. Returns zero if the faces are parallel, or are too many to agree.
Vec3 offset_onto_faces(const ContactState& particle, StaticVector<ContactConstraint> constraints, double skin) {
    const Vec3 offset = solve_equality_constraints({}, constraints.all()).vector;
    const auto is_broken = [&](const ContactConstraint& face) {
        return dot(face.normal, offset) < min(face.min_normal, 0.0) - skin / 8;
    };
    if (std::ranges::any_of(constraints.all(), is_broken)) return {};
    if (constraints.count == particle.contacts.count) return offset;
    for (const Contact& contact : particle.contacts.all()) {
        if (contact.support == 0 && contact.is_resting_at(particle.velocity))
            constraints.add({contact.contact_point.normal, 0});
    }
    const Vec3 clear = solve_constraints(offset, constraints.all()).vector;
    return length_squared(clear) <= 100 * length_squared(offset) ? clear : Vec3{};
}

/// An offset may take back what the arc has risen over a still flat face that the particle touches, and what the
/// particle is above its skin. Any more would be taken again by each arc, until the particle was through the face.
StaticVector<ContactConstraint> limits_of_flat_faces(const ContactState& particle, const BezierArc& arc) {
    StaticVector<ContactConstraint> limits;
    for (const Contact& contact : particle.contacts.all()) {
        const ContactPoint& face = contact.contact_point;
        if (face.is_flat_and_still())
            limits.add({face.normal, min(dot(face.normal, arc.start - arc.end), 0.0) + min(face.skin_offset, 0.0)});
    }
    return limits;
}

/// Returns the nearest offset that meets all the limits. If they close in on the particle, it returns the given one.
Vec3 within_limits(const Vec3& offset, std::span<const ContactConstraint> limits) {
    const double before = shortfall(offset, limits);
    if (before <= height_tolerance) return offset;
    const Vec3 lifted = solve_constraints(offset, limits).vector;
    return shortfall(lifted, limits) <= height_tolerance && length(lifted - offset) <= 100 * before ? lifted : offset;
}

/// Puts an arc's end as high over each supporting face as its start is, but up to `recovery` metres nearer the skin.
ArcEndCorrection correction_for(const ContactState& particle, const SweepSegment& segment, double recovery) {
    const BezierArc& arc = segment.arc;
    const double skin = max_skin_at(arc.end);
    StaticVector<ContactConstraint> constraints;
    const StaticVector<ContactConstraint> flat_limits = limits_of_flat_faces(particle, arc);
    StaticVector<ContactConstraint> limits = flat_limits;
    bool overshoots_curve = false;
    for (const Contact& contact : particle.contacts.all()) {
        if (contact.support == 0) continue;
        const ContactPoint& first = contact.contact_point;
        const ContactPoint last = contact.contact_point_at(arc.end, particle.velocity, segment.at(1));
        overshoots_curve =
            overshoots_curve || (first.radius < infinity && dot(first.normal, last.normal) < min_curve_cosine);
        const double kept_offset = first.skin_offset - std::clamp(first.skin_offset, -recovery, recovery);
        constraints.add({last.normal, last.skin_offset - kept_offset});
        if (first.is_flat_and_still()) continue;
        const double lowest = lowest_height(contact, arc, stopping_level * skin_at(arc.end, last.normal));
        limits.add({last.normal, lowest - last.height_at(arc.end)});
    }
    // If the limits conflict, the offset that meets those of the flat faces is the one that stands.
    const Vec3 offset = within_limits(offset_onto_faces(particle, constraints, skin), flat_limits.all());
    return {within_limits(offset, limits.all()), overshoots_curve};
}

bool sinks_into_a_face(const ContactState& particle, const SweepSegment& segment, const Vec3& end) {
    return std::ranges::any_of(particle.contacts.all(), [&](const Contact& contact) {
        const ContactPoint there = contact.contact_point_at(end, particle.velocity, segment.at(1));
        return is_too_deep(contact, segment.arc, there.height_at(end), skin_at(end, there.normal));
    });
}

}  // namespace

ArcEndCorrection correct_arc_end(const ContactState& particle, const SweepSegment& segment) {
    const double skin = max_skin_at(segment.arc.end);
    const double recovery = skin + recovery_speed * segment.duration;
    ArcEndCorrection correction = correction_for(particle, segment, recovery);
    // A correction treats the faces as planes that leave room. That may be wrong for an overlap or a long offset.
    const auto is_in_doubt = [&](const Contact& contact) {
        return (contact.support > 0 && contact.contact_point.skin_offset > skin) ||
               length_squared(correction.offset) > min_skin / 2 * contact.contact_point.radius;
    };
    if (particle.contacts.count == 1 || std::ranges::none_of(particle.contacts.all(), is_in_doubt)) return correction;

    const auto sinks = [&] { return sinks_into_a_face(particle, segment, segment.arc.end + correction.offset); };
    for (const double share : {1.0 / 32, 0.0}) {
        if (!sinks()) return correction;
        correction = correction_for(particle, segment, share * recovery);
    }
    correction.is_too_long = correction.is_too_long || sinks();
    return correction;
}

bool strays_from_faces(const ContactState& particle, const SweepSegment& segment, double u, bool is_kinematic) {
    const Vec3 point = segment.arc.at(u);
    return std::ranges::any_of(particle.contacts.all(), [&](const Contact& contact) {
        if (contact.support == 0) return false;
        const ContactPoint& before = contact.contact_point;
        const ContactPoint there = contact.contact_point_at(point, particle.velocity, segment.at(u));
        const double skin = skin_at(point, before.normal);
        // Far from the origin, the skin of a face that turns may thin to less than the offset that the arc began with.
        const double share = is_kinematic ? min(skin_at(point, there.normal) / skin, 1.0) : 1;
        if (std::abs(there.skin_offset) > share * (std::abs(before.skin_offset) + skin / 8)) return true;
        // Over many events in a row, those small errors could add up to more than the skin.
        return is_kinematic && is_too_deep(contact, segment.arc, there.height_at(point), skin);
    });
}

}  // namespace mote
