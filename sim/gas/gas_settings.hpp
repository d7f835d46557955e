#pragma once

#include "core/geometry/transform.hpp"
#include "core/grids/gas_grids.hpp"
#include "core/params/part_references.hpp"
#include "core/script/script.hpp"
#include "core/shapes/shape.hpp"
#include "sim/gas/tiles/gas_lattice.hpp"

namespace mote {

/// A number that is constant, keyed, or an expression of the place and the time.
struct SourceNumber {
    Animated<double> keys{};
    Script expression{};
};

/// A vector that is constant or keyed, one expression that gives a vector, or three that give numbers.
struct SourceVector {
    Animated<Vec3> keys{};
    std::vector<Script> expressions{};
};

MOTE_CODEC(SourceNumber, "number, animated, or expression");
MOTE_CODEC(SourceVector, "[x, y, z], animated, or expression");

/// What the air carries: density, the temperature above ambient, and fuel, in the order of `GasGrid`.
inline constexpr std::size_t carried_fields = 3;

/// One of a gas's `sources`.
struct GasSource {
    std::string name{};
    ShapePtr shape{};
    std::optional<EmitterSet> emitters{};
    Transform transform{};
    std::optional<double> radius{};
    std::optional<TimePoint> given_start{};
    std::optional<Duration> duration{};
    std::array<std::optional<SourceNumber>, carried_fields> levels{};
    std::optional<SourceNumber> expansion{};
    std::optional<SourceVector> velocity{};
    std::optional<double> inherit_velocity{};
    double start = 0;

    void declare(Fields& fields);
    double end() const { return duration ? start + duration->seconds : infinity; }
    bool imposes_velocity() const { return velocity || inherit_velocity; }

    /// Whether it acts throughout a step. In a step of no length, a source that acts only once does too.
    bool acts(double from, double to) const { return from >= start - time_tolerance && to <= end() + time_tolerance; }

    /// Throws SceneError.
    void compile_expressions();

private:
    void check(const Fields::ParsedMap& parsed) const;
    std::vector<Script*> expressions();
};

/// A map from names to sources.
struct GasSources : std::vector<GasSource> {};

MOTE_CODEC(GasSources, "map from names to sources",
           static void load(GasSources& sources, const Node& node, const ParseContext& context,
                            const AssetResolverPtr& assets););

enum class DomainSide { left, right, bottom, top, back, front, all };

constexpr auto choice_names(DomainSide /*tag*/) {
    return std::to_array<std::string_view>({"left", "right", "bottom", "top", "back", "front", "all"});
}

struct GasDomain {
    Vec3 size{};
    Vec3 position{};
    std::vector<DomainSide> open{};

    void declare(Fields& fields);
};

struct BurnSettings {
    double ignition = 600;
    double rate = 4;
    double heat = 1500;
    double soot = 1;
    double expansion = 0;

    void declare(Fields& fields);
};

/// One of a scene's `gases`.
struct GasSettings {
    double voxel_size = 0;
    std::optional<GasDomain> domain{};
    double ambient = 293;
    Animated<Vec3> gravity =
        Vec3{0, -9.81, 0};  ///< It does not turn with an effect, just as a `gravity` force does not.
    Animated<double> weight{};
    PlacedVector wind{};
    Animated<double> cooling{}, dissipation{}, vorticity{};
    double viscosity = 0;
    BurnSettings burn{};
    ForceList forces{};
    ObstacleSelection obstacles{};
    double cfl = 4;
    double cutoff = 0.0005;
    GasSources sources{};

    // The rest follow from the above and from the gas's effect.
    GasLattice lattice{};
    CoordinateSystemPtr lattice_system{};  ///< The system that the lattice lies along; null for the world's.
    double start = 0;

    void declare(Fields& fields);
    bool has_particle_source() const;

    /// Returns grids that are placed as its own are, and hold nothing.
    GasGrids blank_grids() const;

    /// Whether anything ever gives the air some of one of the `carried_fields`.
    bool carries(std::size_t field) const;

private:
    void place_lattice(const Fields::ParsedMap& parsed);
};

}  // namespace mote
