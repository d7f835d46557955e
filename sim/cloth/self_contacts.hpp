#pragma once

#include "sim/cloth/cloth_patches.hpp"

namespace mote {

/// Finds where cloth meets cloth. It lists the pairs of elements within a margin, and keeps that list until some vertex
/// has moved half the margin against the rest. A pair is measured only once its vertices have moved enough to touch.
class SelfContacts {
public:
    explicit SelfContacts(const ClothSet& cloth);

    void forget() { margin_ = 0; }
    /// Adds the contacts of the step from `start` to `end`.
    void add_contacts(const ClothSet& cloth, std::vector<ClothContact>& contacts);
    void note_correction(std::uint32_t vertex, double distance) { travel_[vertex] += distance; }

private:
    struct Candidate {
        ElementPair pair;
        double thickness;
        double due;  ///< The sum of its vertices' travel at which it may touch.
    };

    void list_candidates(const ClothSet& cloth, double margin);

    ClothPatches patches_;
    double usual_margin_ = infinity;
    double margin_ = 0;
    std::vector<Candidate> candidates_;
    std::vector<Vec3> listed_at_;  // Each vertex's position when the list was made.
    Vec3 shared_{};                // The displacement that all vertices have shared since then.
    // Apart from that, the length of each vertex's last move, and of its whole path since then.
    std::vector<double> moves_, travel_;
};

}  // namespace mote
