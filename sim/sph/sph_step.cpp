#include "sim/sph/sph_step.hpp"

#include "core/geometry/direction_sampling.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "sim/sph/sph_forces.hpp"
#include "sim/sph/sph_neighbours.hpp"
#include "sim/sph/sph_pressure.hpp"

namespace mote {
namespace {

/// Liquid that is packed more tightly than this is refused, since it would take too long to settle.
constexpr float max_fraction = 30;
/// Particles above this fraction are nudged at random, or those in one place or one line could never part.
constexpr float nudged_fraction = 1.3F;

/// Takes the particles out of their blocks into the step's units, runs the passes, and puts the results back.
class SphStep {
public:
    SphStep(std::span<const std::unique_ptr<LiquidBlock>> blocks, std::span<const LiquidBlock::Extremes> extremes,
            const LiquidBlock::Extremes& whole, double begin, double end, SphParticles& particles)
        : blocks_(blocks), particles_(particles), time_(begin), seconds_(end - begin), whole_(whole) {
        const LiquidSettings* first = nullptr;
        for (std::size_t i = 0; i < blocks.size(); ++i) {
            if (extremes[i].count == 0) continue;
            const LiquidSettings& own = blocks[i]->body().settings();
            if (first == nullptr) first = &own;
            is_mixed_ = is_mixed_ || own.density != first->density || own.viscosity != first->viscosity ||
                        own.surface_tension != first->surface_tension;
            density_ = first->density;
        }
        unit_ = whole_.smallest;
        is_mixed_ = is_mixed_ || whole_.largest > unit_;
        pascals_ = density_ * square(unit_ / seconds_);
    }

    void run(std::span<const ColliderDistance> obstacles) {
        sort_and_search();
        particles_.for_each_chunk([&](SphChunk& chunk) { list_walls(obstacles, chunk); });
        const SphDensities densities = find_densities(particles_);
        if (const auto most = std::ranges::max_element(std::span(densities.fraction).first(particles_.count));
            *most > max_fraction)
            throw too_crowded(static_cast<std::size_t>(std::to_address(most) - densities.fraction.data()));
        const Buffer<SphVector> free = apply_forces(particles_, read_velocities());
        shift(densities);
        write_velocities(free, solve_pressure(particles_, densities, free));
    }

private:
    struct Source {
        LiquidBlock& block;
        std::size_t lane;
    };

    Source source_at(std::uint32_t slot) const { return {*blocks_[slot / block_size], slot % block_size}; }
    Source source(std::size_t i) const { return source_at(slots_[i]); }

    /// Calls `visit(index, block, lane)` for each particle, in parallel.
    template <class Visit>
    void for_each_particle(Visit visit) const {
        particles_.for_each_chunk([&](const SphChunk& chunk) {
            for (std::size_t i = chunk.begin; i < min(chunk.end, particles_.count); ++i)
                visit(i, source(i).block, source(i).lane);
        });
    }

    SphMaterial material_of(const Source& own) const {
        const LiquidSettings& liquid = own.block.body().settings();
        return {static_cast<float>(own.block.spacing(own.lane) / unit_), static_cast<float>(liquid.density / density_),
                static_cast<float>(liquid.viscosity / (pascals_ * seconds_)),
                static_cast<float>(liquid.surface_tension / (pascals_ * unit_))};
    }

    std::vector<SizeClass> sort_by_size_and_cell() {
        std::vector<SizeClass> classes;
        slots_.resize(whole_.count);
        std::size_t first = 0;
        for (double low = unit_; low <= whole_.largest; low *= 2) {
            const Buffer<std::uint32_t> slots = parallel_map_if(
                blocks_.size() * block_size,
                [&](std::size_t slot) {
                    const auto [block, lane] = source_at(static_cast<std::uint32_t>(slot));
                    return lane < block.born() && block.takes_part(lane, time_) && block.spacing(lane) >= low &&
                           block.spacing(lane) < 2 * low;
                },
                [](std::size_t slot) { return static_cast<std::uint32_t>(slot); });
            if (slots.empty()) continue;
            double largest = low;
            for (std::size_t i = 0; is_mixed_ && i < slots.size(); ++i)
                largest = max<double>(largest, source_at(slots[i]).block.spacing(source_at(slots[i]).lane));
            const auto position_of = [&](std::size_t i) {
                return source_at(slots[i]).block.particles().motion.position[slots[i] % block_size];
            };
            classes.push_back({NeighbourGrid(parallel_map(slots.size(), position_of), neighbour_reach * largest), first,
                               static_cast<float>(largest / unit_)});
            parallel_chunks(slots.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
                for (std::size_t rank = begin; rank < end; ++rank)
                    slots_[first + rank] = slots[classes.back().grid.source_of(rank)];
            });
            first += slots.size();
        }
        return classes;
    }

    void sort_and_search() {
        const std::vector<SizeClass> classes = sort_by_size_and_cell();
        particles_.count = whole_.count;
        const std::size_t padded = 8 * chunk_count(whole_.count, 8);
        particles_.chunks.resize(chunk_count(padded, SphChunk::capacity));
        for (std::size_t i = 0; i < particles_.chunks.size(); ++i) {
            particles_.chunks[i].begin = i * SphChunk::capacity;
            particles_.chunks[i].end = min(padded, (i + 1) * SphChunk::capacity);
        }
        // The search reads eight places at a time, from any one on.
        particles_.places.resize(padded + 8);
        std::ranges::fill(std::span(particles_.places).subspan(whole_.count), SphPlace{});
        for (const SizeClass& size_class : classes) {
            parallel_chunks(size_class.grid.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
                for (std::size_t rank = begin; rank < end; ++rank) {
                    const Vec3 ticks = size_class.grid.point(rank) * (SphPlace::ticks_per_unit / unit_);
                    const auto wrapped = [](double along) {
                        return static_cast<std::uint32_t>(
                            static_cast<std::int64_t>(std::floor(std::clamp(along, -1e18, 1e18) + 0.5)));
                    };
                    particles_.places[size_class.first + rank] = {wrapped(ticks.x), wrapped(ticks.y), wrapped(ticks.z),
                                                                  0};
                }
            });
        }
        particles_.common = material_of(source(0));
        particles_.materials.assign(is_mixed_ ? padded : 0, particles_.common);
        if (is_mixed_)
            for_each_particle([&](std::size_t i, LiquidBlock& block, std::size_t lane) {
                particles_.materials[i] = material_of({block, lane});
            });
        if (const std::optional<std::size_t> crowded = find_neighbours(classes, unit_, particles_))
            throw too_crowded(*crowded);
    }

    Error too_crowded(std::size_t i) const {
        const auto [block, lane] = source(i);
        const Vec3 place = block.particles().motion.position[lane];
        return {
            "{}: the liquid of emitter '{}' is packed over {} times too tightly near [{:.4g}, {:.4g}, {:.4g}]; each "
            "particle needs a cube of side 2 × 'radius', so emit fewer or smaller ones, or from a larger 'shape'",
            block.body().where.text(),
            block.body().pool.emitter().name(),
            max_fraction,
            place.x,
            place.y,
            place.z};
    }

    void list_walls(std::span<const ColliderDistance> obstacles, SphChunk& chunk) const {
        chunk.contacts.clear();
        chunk.walls.clear();
        for (std::size_t i = chunk.begin; i < min(chunk.end, particles_.count); ++i) {
            const auto [block, lane] = source(i);
            if (block.faces(lane).empty()) continue;
            chunk.contacts.push_back({static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(chunk.walls.size()),
                                      static_cast<std::uint32_t>(block.faces(lane).size())});
            for (const LiquidBlock::Face& face : block.faces(lane)) {
                const ColliderSurface& surface = obstacles[face.obstacle].surface();
                const double distance = face.distance_to(block.particles().motion.position[lane]);
                chunk.walls.push_back({face.normal, face.velocity * static_cast<float>(seconds_ / unit_),
                                       static_cast<float>((distance - block.spacing(lane) / 2) / unit_),
                                       static_cast<float>(surface.friction),
                                       static_cast<float>(surface.adhesion.value_or(block.body().settings().adhesion)),
                                       surface.response == CollisionResponse::stick});
            }
        }
    }

    /// Returns an array for the passes, whose padding is zero.
    Buffer<SphVector> make_vectors() const {
        Buffer<SphVector> vectors(particles_.chunks.back().end);
        std::ranges::fill(std::span(vectors).subspan(particles_.count), SphVector{});
        return vectors;
    }

    Buffer<SphVector> read_velocities() const {
        Buffer<SphVector> velocities = make_vectors();
        for_each_particle([&, speed = seconds_ / unit_, pressure = 1 / pascals_](std::size_t i, LiquidBlock& block,
                                                                                 std::size_t lane) {
            velocities[i] = {(block.particles().motion.velocity[lane] * speed).as<float>(),
                             static_cast<float>(SphColumns::of(block.particles()).pressure[lane] * pressure)};
        });
        return velocities;
    }

    void shift(const SphDensities& densities) {
        Buffer<SphVector> shifts = make_vectors();
        for_each_particle([&](std::size_t i, LiquidBlock& block, std::size_t lane) {
            shifts[i] = {};
            if (densities.fraction[i] <= nudged_fraction) return;
            const RandomSample sample = RandomStream(block.body().pool.emitter().seed())
                                            .uniform(block.particles().key[lane], RandomPurpose::drift);
            shifts[i].vector =
                sample_uniform_sphere(sample[0], sample[1]).as<float>() *
                (0.05F * particles_.material(i).spacing * min(densities.fraction[i] - nudged_fraction, 1.0F));
        });
        find_shifts(particles_, densities, shifts);
        for_each_particle([&](std::size_t i, LiquidBlock& block, std::size_t lane) {
            if (shifts[i].vector != Vec3f{}) block.shift(lane, shifts[i].vector.as<double>() * unit_, time_);
        });
    }

    void write_velocities(const Buffer<SphVector>& free, const Buffer<SphVector>& solved) const {
        for_each_particle([&, speed = unit_ / seconds_](std::size_t i, LiquidBlock& block, std::size_t lane) {
            if (block.particles().support_state[lane] != asleep)
                block.particles().motion.velocity.set(lane, solved[i].vector.as<double>() * speed);
            // The next guess follows a pressure that lasts, but not the spike of an impact, which would throw the
            // liquid back.
            const float guess = min(solved[i].value, 2 * free[i].value + 0.05F * solved[i].value);

            SphColumns::of(block.particles()).pressure[lane] = static_cast<float>(guess * pascals_);
        });
    }

    std::span<const std::unique_ptr<LiquidBlock>> blocks_;
    SphParticles& particles_;
    double time_, seconds_;
    LiquidBlock::Extremes whole_;
    bool is_mixed_ = false;
    double unit_ = 0, density_ = 0, pascals_ = 0;  // The step's units of length, density and pressure.
    Buffer<std::uint32_t> slots_;                  // Each particle's block × `block_size` + its lane.
};

}  // namespace

void solve_liquid_step(std::span<const std::unique_ptr<LiquidBlock>> blocks,
                       std::span<const LiquidBlock::Extremes> extremes, const LiquidBlock::Extremes& whole,
                       std::span<const ColliderDistance> obstacles, double begin, double end, SphParticles& particles) {
    SphStep(blocks, extremes, whole, begin, end, particles).run(obstacles);
}

}  // namespace mote
