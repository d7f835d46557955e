#include "sim/cloth/self_contacts.hpp"

#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

constexpr double cloth_friction = 0.3;
/// A pair is a contact from this many thicknesses on, since mending another contact may bring it nearer.
constexpr double contact_reach = 1.3;

double distance_of(const ElementPair& pair, const std::vector<Vec3>& positions) {
    return length(ClothContact{pair.vertices, pair.closest_weights(positions), {}, 0, 0, 0}.blend_of(positions));
}

/// Any shared motion may be left out. The mean of a few vertices takes out most.
Vec3 shared_move(const ClothSet& cloth) {
    Vec3 sum{};
    double count = 0;
    for (std::size_t i = 0; i < cloth.end.size(); i += cloth.end.size() / 61 + 1) {
        sum += (cloth.end[i] - cloth.start[i]) * static_cast<double>(cloth.is_present[i]);
        count += cloth.is_present[i];
    }
    return sum / max(count, 1.0);
}

}  // namespace

SelfContacts::SelfContacts(const ClothSet& cloth)
    : patches_(cloth), listed_at_(cloth.rest), moves_(cloth.rest.size()), travel_(cloth.rest.size()) {
    for (const ClothSet::Part& part : cloth.parts) usual_margin_ = min(usual_margin_, 0.7 * part.mean_edge);
}

void SelfContacts::list_candidates(const ClothSet& cloth, double margin) {
    margin_ = margin;
    listed_at_ = cloth.start;
    travel_ = moves_;
    const std::vector<ElementPair> pairs = patches_.find_pairs(cloth, margin);
    const auto start_of = [&](std::uint32_t vertex) { return cloth.part_of(vertex).pool.emitter().schedule().start(); };
    const auto candidates_of = [&](std::size_t begin, std::size_t end) {
        std::vector<Candidate> near;
        for (const ElementPair& pair : std::span(pairs).subspan(begin, end - begin)) {
            const double thickness =
                min(cloth.part_of(pair.vertices[0]).thickness, cloth.part_of(pair.vertices[3]).thickness);
            const double distance = distance_of(pair, cloth.start);
            if (distance > thickness + margin) continue;
            // What is born together and closer than the thickness may stay so, and what is born touching is no pair at
            // all.
            const bool is_born_together = start_of(pair.vertices[0]) == start_of(pair.vertices[3]);
            const double kept = is_born_together ? min(thickness, 0.7 * distance_of(pair, cloth.rest)) : thickness;
            if (kept > 1e-3 * thickness) near.push_back({pair, kept, distance - contact_reach * kept});
        }
        return near;
    };
    candidates_.clear();
    parallel_append(candidates_, pairs.size(), 1024, candidates_of);
}

void SelfContacts::add_contacts(const ClothSet& cloth, std::vector<ClothContact>& contacts) {
    const Vec3 shared = shared_move(cloth);
    shared_ += shared;
    double farthest_squared = 0;
    for (std::size_t i = 0; i < moves_.size(); ++i) {
        const double counts = cloth.is_present[i];
        travel_[i] += moves_[i] = counts * length(cloth.end[i] - cloth.start[i] - shared);
        farthest_squared = max(farthest_squared, counts * length_squared(cloth.end[i] - listed_at_[i] - shared_));
    }
    if (!(4 * farthest_squared < square(margin_))) {
        list_candidates(cloth, std::clamp(2.5 * std::ranges::max(moves_), usual_margin_, 8 * usual_margin_));
        shared_ = shared;
    }

    const auto contacts_of = [&](std::size_t begin, std::size_t end) {
        std::vector<ClothContact> found;
        for (auto& [pair, thickness, due] : std::span(candidates_).subspan(begin, end - begin)) {
            const auto& [a, b, c, d] = pair.vertices;
            const double travel = travel_[a] + travel_[b] + travel_[c] + travel_[d];
            if (travel < due) continue;
            ClothContact contact{pair.vertices, pair.closest_weights(cloth.start), {}, 0, 0, cloth_friction};
            const Vec3 between = contact.blend_of(cloth.start);
            const double distance = length(between);
            due = travel - (moves_[a] + moves_[b] + moves_[c] + moves_[d]) + distance - contact_reach * thickness;
            // Where the end of an edge is nearest, a vertex and a triangle make the same contact.
            if (distance < 1e-6 * thickness || (pair.is_edges && std::ranges::count(contact.weights, 0.0) > 0))
                continue;
            contact.normal = between / distance;
            contact.target = contact.gap = gap_to_restore(distance, thickness);
            if (dot(contact.normal, contact.blend_of(cloth.end)) < contact_reach * thickness) found.push_back(contact);
        }
        return found;
    };
    parallel_append(contacts, candidates_.size(), 2048, contacts_of);
}

}  // namespace mote
