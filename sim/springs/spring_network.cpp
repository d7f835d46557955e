#include "sim/springs/spring_network.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/memory.hpp"

namespace mote {
namespace {

struct Spring {
    ClothTopology::Edge ends;
    float share;
};

constexpr std::size_t max_springs_per_particle = 500;

std::vector<Spring> springs_within(double distance, std::span<const Vec3> birth_positions) {
    using Cell = std::array<std::int64_t, 3>;
    // A neighbour at exactly `distance` counts, however its position was rounded.
    const double reach = distance * (1 + 1e-6);
    const auto cell_of = [&](const Vec3& place) {
        const auto along = [&](double x) {
            return static_cast<std::int64_t>(std::clamp(std::floor(x / reach), -1e18, 1e18));
        };
        return Cell{along(place.x), along(place.y), along(place.z)};
    };
    std::vector<std::pair<Cell, std::uint32_t>> sorted(birth_positions.size());
    for (std::uint32_t i = 0; i < birth_positions.size(); ++i) sorted[i] = {cell_of(birth_positions[i]), i};
    std::ranges::sort(sorted);

    std::vector<Spring> springs;
    for (std::uint32_t i = 0; i < birth_positions.size(); ++i) {
        const Cell home = cell_of(birth_positions[i]);
        for_each_cell({-1, -1, 0}, {1, 1, 0}, [&](const Vec3i& step) {
            const Cell first{home[0] + step.x, home[1] + step.y, home[2] - 1};
            const Cell last{first[0], first[1], home[2] + 1};
            for (auto near = std::ranges::lower_bound(sorted, std::pair(first, 0U));
                 near != sorted.end() && near->first <= last; ++near) {
                if (near->second > i && length(birth_positions[near->second] - birth_positions[i]) <= reach)
                    springs.push_back({{i, near->second}, 1});
            }
        });
        if (springs.size() > max_springs_per_particle * (i + 1000) ||
            64.0 * static_cast<double>(springs.size()) > memory_limit())
            throw SettingError("connect",
                               "makes too many springs; lower its 'distance' to a few times the particles' spacing");
    }
    return springs;
}

std::vector<Spring> listed_springs(std::span<const std::array<int, 2>> pairs, std::size_t count) {
    std::vector<Spring> springs;
    for (const auto& [a, b] : pairs) {
        if (static_cast<std::size_t>(max(a, b)) >= count)
            throw SettingError("connect",
                               fmt::format("joins [{}, {}], but the indices run from 0 to {}", a, b, count - 1));
        if (a == b) throw SettingError("connect", fmt::format("joins particle {} to itself", a));
        springs.push_back({{static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b)}, 1});
    }
    return springs;
}

std::vector<Spring> springs_of(const EmitterSettings& emitter, std::span<const Vec3> birth_positions) {
    const SpringSettings& settings = *emitter.springs;
    const std::shared_ptr<const ClothTopology> topology = settings.connect.is_edges() ? emitter.topology() : nullptr;
    if (settings.shear && (!topology || topology->shears.empty()))
        throw SettingError("shear", "only applies to the edges of a grid");
    if (settings.bend && !topology) throw SettingError("bend", "only applies to the edges of a line, a grid or a mesh");
    if (settings.connect.pairs) return listed_springs(*settings.connect.pairs, birth_positions.size());
    if (settings.connect.distance) return springs_within(*settings.connect.distance, birth_positions);
    // The diagonal of a cell is 1.73 spacings, and the next neighbour is at 2.
    if (emitter.fill)
        return springs_within(emitter.fill->spacing * (1.85 + min(emitter.fill->jitter, 1.0)), birth_positions);
    if (!topology)
        throw SettingError("connect",
                           "needs {distance: D} or a list of [i, j]: only a fill has edges, and a line, a grid or a "
                           "mesh without a 'burst'");

    std::vector<Spring> springs;
    const auto add = [&](const std::vector<ClothTopology::Edge>& edges, double share) {
        for (std::size_t i = 0; i < edges.size() && share > 0; ++i)
            springs.push_back({edges[i], static_cast<float>(share)});
    };
    add(topology->edges, 1);
    add(topology->shears, settings.shear.value_or(1));
    add(topology->bends, settings.bend.value_or(topology->shears.empty() ? 0 : 1));
    return springs;
}

std::vector<std::uint8_t> pins_of(const Pins& pins, std::span<const Vec3> birth_positions, double time) {
    std::vector<std::uint8_t> is_pinned(birth_positions.size());
    for (const int index : pins.indices) {
        if (static_cast<std::size_t>(index) >= birth_positions.size())
            throw SettingError("pin", fmt::format("names particle {}, but the indices run from 0 to {}", index,
                                                  birth_positions.size() - 1));
        is_pinned[index] = 1;
    }
    if (!pins.region) return is_pinned;
    for (std::size_t i = 0; i < birth_positions.size(); ++i)
        is_pinned[i] = pins.region->weight_at(birth_positions[i], time) > 0 ? 1 : 0;
    if (std::ranges::count(is_pinned, 1) == 0)
        throw SettingError(
            "pin", "holds no particle; move or enlarge it. It is in world space, and its surface does not count");
    return is_pinned;
}

}  // namespace

SpringNetwork::SpringNetwork(const Emitter& emitter) {
    const SpringSettings& settings = *emitter.settings().springs;
    const double start = emitter.schedule().start();
    const std::uint64_t count = emitter.schedule().burst_size();
    if (count == 0)
        throw SettingError("",
                           "has nothing to join, since no particle is emitted at 'start'; use a line, a grid, a mesh, "
                           "a 'fill' or a 'burst'");
    if (4 * bytes_per_particle * static_cast<double>(count) > memory_limit())
        throw SettingError("", fmt::format("would join {} particles, too many for {}; {}", count,
                                           describe_memory_limit(), emitter.count_advice()));
    for (std::uint64_t key = 0; key < count; ++key) {
        birth_positions.push_back(emitter.initial_state({key, start}, nullptr).position);
        masses.push_back(emitter.mass({key, start}));
    }
    is_pinned = pins_of(settings.pin, birth_positions, start);

    const std::vector<Spring> springs = springs_of(emitter.settings(), birth_positions);
    if (springs.empty() && settings.connect.distance)
        throw SettingError("connect", "joins no two particles; raise its 'distance'");
    first_link.resize(count + 1);
    for (const Spring& spring : springs) {
        for (const std::uint32_t end : spring.ends) ++first_link[end];
    }
    std::exclusive_scan(first_link.begin(), first_link.end(), first_link.begin(), std::size_t{0});
    links.resize(first_link.back());
    std::vector<std::size_t> next = first_link;
    for (const auto& [ends, share] : springs) {
        const double rest_length =
            settings.rest_length.value_or(length(birth_positions[ends[0]] - birth_positions[ends[1]]));
        for (std::size_t side = 0; side < 2; ++side) links[next[ends[side]]++] = {ends[1 - side], share, rest_length};
    }

    // Gershgorin's circle theorem bounds the eigenvalues, as if all of a particle's springs were collinear.
    double most = 0;
    for (std::size_t i = 0; i < count; ++i) {
        double sum = 0;
        for (const Link& link : links_of(i))
            sum += link.share *
                   (1 / masses[i] + (is_pinned[link.other] != 0 ? 0 : 1 / std::sqrt(masses[i] * masses[link.other])));
        most = is_pinned[i] != 0 ? most : max(most, sum);
    }
    frequency = std::sqrt(settings.stiffness * most);
    damping_rate = settings.damping * most;
    const double steps = 1 / stable_step_for(IntegratorType::verlet, 0).max_step;
    if (steps > max_steps_per_second)
        throw SettingError(
            frequency > damping_rate ? "stiffness" : "damping",
            fmt::format(
                "would need {:.2g} steps a second, and the limit is {:.2g}; lower it, or raise the emitter's 'mass'",
                steps, max_steps_per_second));
}

// The stability limit is 2 both for step × frequency and for step × damping rate. Using half of it leaves a margin for
// contacts.
SpringNetwork::StableStep SpringNetwork::stable_step_for(IntegratorType wanted, double seconds) const {
    const double stable = 1 / std::sqrt(square(frequency) + square(damping_rate));
    if (wanted != IntegratorType::euler || frequency == 0) return {wanted, stable};
    // Under explicit Euler the amplitude grows by ω²h/2 a second, so this step limits the total growth to a tenth.
    const double gentle = 0.2 / (square(frequency) * seconds);
    constexpr double max_euler_steps_per_second = 5e4;
    if (gentle * max_euler_steps_per_second < 1) return {IntegratorType::semi_implicit_euler, stable};
    return {wanted, min(stable, gentle)};
}

}  // namespace mote
