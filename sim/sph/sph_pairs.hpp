#pragma once

#include "sim/sph/sph_particles.hpp"

namespace mote {

/// Eight records of four numbers, as a vector for each of the four.
struct Records8 {
    Vec3x8 vector;
    Float8 value;
};

/// Loads the four numbers at `address(lane)` into each lane.
template <class Address>
Records8 gather_records(Address address) {
    const auto pair = [&](int lane) {
        return concat(load_packet<Float4>(address(lane)), load_packet<Float4>(address(lane + 4)));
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
    static_assert(sizeof(Record) == sizeof(Float4));
    return gather_records([&](int lane) { return records + first + lane; });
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
    /// One neighbour of each particle. A pair's spacing is the mean of its particles'.
    struct Row {
        const std::uint32_t* others;
        const SphWeights* weights;
        Float8 volume;  ///< The neighbour's, in cubes of the pair's spacing.
        Float8 inverse_spacing;
        Materials8 mixed_material;

        /// Returns the neighbour's material. Only a mixed group knows its viscosity and tension.
        Materials8 material() const {
            return IsMixed ? mixed_material : Materials8{broadcast(1.0F), broadcast(1.0F), {}, {}};
        }

        Float8 per_length(Float8 amount) const { return IsMixed ? amount * inverse_spacing : amount; }
        Float8 per_area(Float8 amount) const { return per_length(per_length(amount)); }
        /// Turns a kernel at a spacing of 1 into the neighbour's volume times the pair's kernel.
        Float8 weighted(Float8 kernel) const { return IsMixed ? kernel * volume : kernel; }
        /// The same for a kernel's derivative divided by the distance, so that an offset times the result is a
        /// gradient.
        Float8 weighted_slope(Float8 own) const { return per_area(weighted(own)); }

        /// Returns the neighbour's volume times the pair's smoothing kernel.
        Float8 kernel() const { return weighted(weights->kernel()); }
        /// The same for its gradient, in units of `SphWeights::gradient_unit`.
        Vec3x8 gradient() const { return IsMixed ? weights->gradient() * per_length(volume) : weights->gradient(); }

        template <class Record>
        Records8 gather(const Record* records) const {
            static_assert(sizeof(Record) == sizeof(Float4));
            return gather_records([&](int lane) { return records + others[lane]; });
        }
        Float8 gather(const float* values) const {
            return concat(Float4{values[others[0]], values[others[1]], values[others[2]], values[others[3]]},
                          Float4{values[others[4]], values[others[5]], values[others[6]], values[others[7]]});
        }
    };

    /// A row with the places of its pairs.
    struct Pairs : Row {
        Vec3x8 offset;     ///< From the neighbour to the particle.
        Float8 value;      ///< That of the neighbour's place.
        Float8 q_squared;  ///< The square of the distance in spacings.
    };

    static constexpr std::size_t batch_rows = 48;

    SphGroup(const SphParticles& particles, const SphChunk& chunk, std::size_t first)
        : place(load_records(particles.places.data(), first)),
          material(IsMixed ? Materials8::of(load_records(particles.materials.data(), first))
                           : Materials8{broadcast(1.0F), broadcast(1.0F), broadcast(particles.common.viscosity),
                                        broadcast(particles.common.tension)}),
          particles_(particles),
          neighbours_(chunk.neighbours.data()),
          weights_(chunk.weights.data()),
          begin_(chunk.first_row[(first - chunk.begin) / 8]),
          end_(chunk.first_row[(first - chunk.begin) / 8 + 1]) {}

    template <class Visit>
    void for_each_row(Visit visit) const {
        for (std::size_t index = begin_; index < end_; ++index) {
            Row row{};
            load(index, row);
            visit(row);
        }
    }

    /// Calls `visit` with spans of up to `batch_rows` Pairs. Measuring and using them in one loop would make a chain of
    /// dependent operations too long for a processor to overlap.
    template <class Visit>
    void for_each_batch(Visit visit) const {
        std::array<Pairs, batch_rows> batch;
        for (std::size_t first = begin_; first < end_; first += batch_rows) {
            const std::size_t count = min(end_ - first, batch_rows);
            for (std::size_t i = 0; i < count; ++i) measure(first + i, batch[i]);
            visit(std::span<const Pairs>(batch.data(), count));
        }
    }

    template <class Visit>
    void for_each_pair(Visit visit) const {
        for_each_batch([&](std::span<const Pairs> batch) {
            for (const Pairs& pairs : batch) visit(pairs);
        });
    }

    Records8 place;
    Materials8 material;

private:
    /// The processor's own prefetcher falls behind the rows, so those of the next group are asked for.
    void load(std::size_t index, Row& row) const {
        constexpr std::size_t rows_ahead = 32;
        __builtin_prefetch(neighbours_ + 8 * (index + rows_ahead));
        __builtin_prefetch(weights_ + index + rows_ahead);
        row.others = neighbours_ + 8 * index;
        row.weights = weights_ + index;
        if constexpr (IsMixed) {
            row.mixed_material = Materials8::of(row.gather(particles_.materials.data()));
            row.inverse_spacing = 2 / (material.spacing + row.mixed_material.spacing);
            row.volume = row.per_length(row.per_area(row.mixed_material.volume()));
        }
    }

    void measure(std::size_t index, Pairs& pairs) const {
        load(index, pairs);
        const Records8 other = pairs.gather(particles_.places.data());
        pairs.offset = offset_between(place.vector, other.vector);
        pairs.value = other.value;
        pairs.q_squared = pairs.per_area(dot(pairs.offset, pairs.offset));
    }

    const SphParticles& particles_;
    const std::uint32_t* neighbours_;
    const SphWeights* weights_;
    std::size_t begin_, end_;
};

/// Calls `visit(group, first)` for each eight particles of a chunk.
template <class Visit>
void for_each_group(const SphParticles& particles, const SphChunk& chunk, Visit visit) {
    for (std::size_t first = chunk.begin; first < chunk.end; first += 8)
        particles.is_mixed() ? visit(SphGroup<true>(particles, chunk, first), first)
                             : visit(SphGroup<false>(particles, chunk, first), first);
}

}  // namespace mote
