#pragma once

#include <cstring>

#include "sim/sph/sph_particles.hpp"

namespace mote {

/// Eight records of four numbers, as a vector for each of the four.
struct Records8 {
    Vec3x8 vector;
    Float8 value;
};

/// Loads the record at `index(lane)` into each lane.
template <class Record, class Index>
Records8 gather_records(const Record* records, Index index) {
    static_assert(sizeof(Record) == sizeof(Float4));
    const auto pair = [&](int lane) {
        std::array<Float4, 2> halves;
        std::memcpy(halves.data(), &records[index(lane)], sizeof(Record));
        std::memcpy(&halves[1], &records[index(lane + 4)], sizeof(Record));
        return concat(halves[0], halves[1]);
    };
    const auto low = [](Float8 a, Float8 b) { return __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13); };
    const auto high = [](Float8 a, Float8 b) { return __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15); };
    const Float8 a = pair(0);
    const Float8 b = pair(1);
    const Float8 c = pair(2);
    const Float8 d = pair(3);
    return {{low(low(a, c), low(b, d)), high(low(a, c), low(b, d)), low(high(a, c), high(b, d))},
            high(high(a, c), high(b, d))};
}

template <class Record>
Records8 load_records(const Record* records, std::size_t first) {
    return gather_records(records + first, [](int lane) { return lane; });
}

/// Returns a − b, for coordinates of `SphPlace`s.
inline Vec3x8 offset_between(const Vec3x8& a, const Vec3x8& b) {
    using Bits8 = std::uint32_t __attribute__((vector_size(32)));
    const auto along = [](Float8 to, Float8 from) {
        const auto ticks = __builtin_bit_cast(Int8, __builtin_bit_cast(Bits8, to) - __builtin_bit_cast(Bits8, from));
        return __builtin_convertvector(ticks, Float8) * (1 / SphPlace::ticks_per_unit);
    };
    return {along(a.x, b.x), along(a.y, b.y), along(a.z, b.z)};
}

/// The `SphMaterial`s of eight particles.
struct Materials8 {
    Float8 spacing, density, viscosity, tension;

    static Materials8 of(const Records8& records) {
        return {records.vector.x, records.vector.y, records.vector.z, records.value};
    }
    Float8 volume() const { return spacing * spacing * spacing; }
};

/// Eight consecutive particles, one in each lane, and their neighbours. Unless `IsMixed`, every spacing and density
/// is 1.
template <bool IsMixed>
class SphGroup {
public:
    /// Each particle of the group with one of its neighbours. Their kernel is the cubic spline, twice as wide as the
    /// mean of their spacings.
    struct Pairs {
        const std::uint32_t* others;
        Vec3x8 offset;        ///< From the neighbour to the particle.
        Float8 value;         ///< That of the neighbour's place.
        Float8 slope;         ///< See `weighted_slope`.
        Float8 q_squared, q;  ///< The distance in spacings.
        Float8 volume;        ///< The neighbour's, in cubes of the pair's spacing.
        Float8 inverse_spacing_squared;
        Materials8 mixed_material;

        /// Returns the neighbour's material. Only a mixed group knows its viscosity and tension.
        Materials8 material() const {
            return IsMixed ? mixed_material : Materials8{broadcast(1.0F), broadcast(1.0F), {}, {}};
        }

        /// Turns a kernel at a spacing of 1 into the neighbour's volume times the pair's kernel.
        Float8 weighted(Float8 kernel) const { return IsMixed ? kernel * volume : kernel; }
        /// The same for a kernel's derivative divided by the distance, so that `offset` times the result is a gradient.
        Float8 weighted_slope(Float8 own) const { return IsMixed ? own * volume * inverse_spacing_squared : own; }

        Float8 per_area(Float8 amount) const { return IsMixed ? amount * inverse_spacing_squared : amount; }

        Float8 kernel() const {
            const Float8 outer = max(2 - q, Float8{});
            const Float8 inner = max(1 - q, Float8{});
            return weighted((0.25F * outer * outer * outer - inner * inner * inner) * std::numbers::inv_pi_v<float>);
        }
        /// The derivative is held at its peak at short range, so that particles do not pair up (Thomas and Couchman
        /// 1992).
        Float8 find_slope() const {
            const Float8 held = max(q, broadcast(2.0F / 3));
            const Float8 outer = max(2 - held, Float8{});
            const Float8 inner = max(1 - held, Float8{});
            return weighted_slope((4 * inner * inner - outer * outer) * (0.75F * std::numbers::inv_pi_v<float>) /
                                  max(q, broadcast(1e-6F)));
        }
        template <class Record>
        Records8 gather(const Record* records) const {
            return gather_records(records, [&](int lane) { return others[lane]; });
        }
    };

    SphGroup(const SphParticles& particles, const SphChunk& chunk, std::size_t first)
        : place(load_records(particles.places.data(), first)),
          material(IsMixed ? Materials8::of(load_records(particles.materials.data(), first))
                           : Materials8{broadcast(1.0F), broadcast(1.0F), broadcast(particles.common.viscosity),
                                        broadcast(particles.common.tension)}),
          particles_(particles),
          begin_(chunk.neighbours.data() + std::size_t{8} * chunk.first_row[(first - chunk.begin) / 8]),
          end_(chunk.neighbours.data() + std::size_t{8} * chunk.first_row[(first - chunk.begin) / 8 + 1]) {}

    /// Unless `UsesSpline`, the pairs have no `q` and no `slope`. The rows are taken in batches, and each batch in
    /// several loops, since one would be a chain of dependent operations too long for a processor to overlap.
    template <bool UsesSpline = true, class Visit>
    void for_each_pair(Visit visit) const {
        constexpr std::ptrdiff_t batch_rows = 48;
        std::array<Pairs, batch_rows> batch;
        for (const std::uint32_t* first = begin_; first != end_;) {
            const std::span<Pairs> rows =
                std::span(batch).first(static_cast<std::size_t>(min((end_ - first) / 8, batch_rows)));
            for (Pairs& pairs : rows) measure(std::exchange(first, first + 8), pairs);
            for (std::size_t i = 0; UsesSpline && i < rows.size(); ++i) rows[i].q = square_root(rows[i].q_squared);
            for (std::size_t i = 0; UsesSpline && i < rows.size(); ++i) rows[i].slope = rows[i].find_slope();
            for (const Pairs& pairs : rows) visit(pairs);
        }
    }

    Records8 place;
    Materials8 material;

private:
    void measure(const std::uint32_t* row, Pairs& pairs) const {
        pairs.others = row;
        const Records8 other = pairs.gather(particles_.places.data());
        pairs.offset = offset_between(place.vector, other.vector);
        pairs.value = other.value;
        pairs.q_squared = dot(pairs.offset, pairs.offset);
        if constexpr (IsMixed) {
            pairs.mixed_material = Materials8::of(pairs.gather(particles_.materials.data()));
            const Float8 inverse = 2 / (material.spacing + pairs.mixed_material.spacing);
            pairs.inverse_spacing_squared = inverse * inverse;
            pairs.volume = pairs.mixed_material.volume() * pairs.inverse_spacing_squared * inverse;
            pairs.q_squared *= pairs.inverse_spacing_squared;
        }
    }

    const SphParticles& particles_;
    const std::uint32_t* begin_;
    const std::uint32_t* end_;
};

/// Calls `visit(group, first)` for each eight particles of a chunk.
template <class Visit>
void for_each_group(const SphParticles& particles, const SphChunk& chunk, Visit visit) {
    for (std::size_t first = chunk.begin; first < chunk.end; first += 8)
        particles.is_mixed() ? visit(SphGroup<true>(particles, chunk, first), first)
                             : visit(SphGroup<false>(particles, chunk, first), first);
}

}  // namespace mote
