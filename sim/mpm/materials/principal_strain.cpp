#include "sim/mpm/materials/principal_strain.hpp"

#include "core/simd/kernel.hpp"

namespace mote {
namespace {

/// Applies the Jacobi rotation that clears the entry between axes P and Q. Each rotation is a loop of its own, so that
/// one SIMD vector's long chain of roots and divisions overlaps the next one's.
template <int P, int Q, int R>
void rotate_axes(Vec3Rows& off_diagonal, std::size_t lanes, PrincipalStrain& principal) {
    PacketRow<float>& pp = principal.strain.axis(P);
    PacketRow<float>& qq = principal.strain.axis(Q);
    PacketRow<float>& pq = off_diagonal.axis(R);
    PacketRow<float>& rp = off_diagonal.axis(Q);
    PacketRow<float>& rq = off_diagonal.axis(P);
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        const float off = std::abs(pq[i]) > 1e-14F ? pq[i] : 0;  // Flushing to 0 avoids slow denormals.
        const float half_gap = (qq[i] - pp[i]) / 2;
        const float root = std::sqrt(half_gap * half_gap + off * off) + 1e-30F;
        const float tangent = off / (half_gap < 0 ? half_gap - root : half_gap + root);
        const float cosine = 1 / std::sqrt(1 + tangent * tangent);
        const float sine = tangent * cosine;
        pp[i] -= tangent * off;
        qq[i] += tangent * off;
        pq[i] = 0;
        const float before = rp[i];
        rp[i] = cosine * before - sine * rq[i];
        rq[i] = sine * before + cosine * rq[i];
        const Vec3f p = principal.axes[P][i];
        const Vec3f q = principal.axes[Q][i];
        principal.axes[P].set(i, cosine * p - sine * q);
        principal.axes[Q].set(i, sine * p + cosine * q);
    }
}

}  // namespace

// This is the cyclic Jacobi eigenvalue algorithm. A fixed number of sweeps, and no branches, make every lane cost the
// same and repeat exactly.
MOTE_KERNEL void decompose(const SymmetricMat3Rows& strain, std::size_t lanes, PrincipalStrain& principal) {
    principal.strain = strain.diagonal;
    Vec3Rows off_diagonal = strain.off_diagonal;
    for (int column = 0; column < 3; ++column) {
        for (int row = 0; row < 3; ++row) principal.axes[column].axis(row).fill(row == column ? 1 : 0);
    }
    lanes = min(lanes, packet_size) / 8 * 8;
    for (int sweep = 0; sweep < 3; ++sweep) {
        rotate_axes<0, 1, 2>(off_diagonal, lanes, principal);
        rotate_axes<1, 2, 0>(off_diagonal, lanes, principal);
        rotate_axes<2, 0, 1>(off_diagonal, lanes, principal);
    }
}

// With G = Δt ∇v and b = I + e, (I + G) b (I + G)ᵀ − I = e + Σₖ sym(Gₖ, 2 bₖ + G bₖ) over the columns.
MOTE_KERNEL void deform(PointPacket& packet, const PacketStep& step, PrincipalStrain& principal) {
    const std::size_t lanes = step.lanes();
    const float seconds = step.seconds;
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        const Vec3f gx = step.gradient[0][i] * seconds;
        const Vec3f gy = step.gradient[1][i] * seconds;
        const Vec3f gz = step.gradient[2][i] * seconds;
        const SymmetricMat3 e = packet.strain[i];
        const auto term = [&](const Vec3f& g, const Vec3f& b) {
            return SymmetricMat3::outer(g, 2.0F * b + gx * b.x + gy * b.y + gz * b.z);
        };
        packet.strain.set(i, e + (term(gx, {1 + e.diagonal.x, e.off_diagonal.z, e.off_diagonal.y}) +
                                  term(gy, {e.off_diagonal.z, 1 + e.diagonal.y, e.off_diagonal.x}) +
                                  term(gz, {e.off_diagonal.y, e.off_diagonal.x, 1 + e.diagonal.z})));
    }
    decompose(packet.strain, lanes, principal);
}

}  // namespace mote
