#include "sim/gas/gas_settings.hpp"

#include <algorithm>

namespace mote {
namespace {

constexpr Unit square_metres_per_second{"m²/s", 2};
constexpr Range sane_level{.low = 0, .high = 1e9};
constexpr Range sane_number{.low = -1e6, .high = 1e6};

bool is_expression(const Node& node) { return node.is_scalar() && !parse_number(node.text); }

}  // namespace

SourceNumber Codec<SourceNumber>::read(const Node& node, const ParseContext& context) {
    if (is_expression(node)) return {.expression = Codec<Script>::read(node, context)};
    return {.keys = Codec<Animated<double>>::read(node, context)};
}

std::string Codec<SourceNumber>::show(const SourceNumber& /*value*/) { return ""; }

Schema Codec<SourceNumber>::schema(const Range& range) {
    return schema::any_of({Codec<Animated<double>>::schema(range), schema::matching("[a-zA-Z(*/+<>]")});
}

SourceVector Codec<SourceVector>::read(const Node& node, const ParseContext& context) {
    if (is_expression(node)) return {.expressions = {Codec<Script>::read(node, context)}};
    if (!node.is_list() || std::ranges::none_of(node.children, is_expression))
        return {.keys = Codec<Animated<Vec3>>::read(node, context)};
    if (node.children.size() != 3)
        context.fail(node.where, fmt::format("needs three expressions, not {}; quote any that holds a comma",
                                             node.children.size()));
    return {.expressions = Codec<std::vector<Script>>::read(node, context)};
}

std::string Codec<SourceVector>::show(const SourceVector& /*value*/) { return ""; }

Schema Codec<SourceVector>::schema(const Range& range) {
    return schema::any_of({Codec<Animated<Vec3>>::schema(range), schema::matching("[a-zA-Z[]"),
                           schema::list(Codec<Script>::schema(range), 3)});
}

void GasSource::declare(Fields& fields) {
    fields.add("shape", shape, "Where it acts. A source has this or `emitters`.");
    transform.declare(fields);
    fields.add("emitters", emitters, "Each of their particles is a ball along its whole path.");
    fields.add("radius", radius, units::metres, positive,
               "For particles, instead of their own. For a shape that has no inside, how far round it the source acts; "
               "by default one voxel.");
    fields.add("start", given_start, units::seconds, {.low = -86400},
               "By default, `time.preroll` before the first frame.");
    fields.add("duration", duration, units::seconds, non_negative, "0 for once. By default, for ever.");
    fields.add("density", levels[0], units::none, sane_level, "The smoke inside is raised to at least this.");
    fields.add("temperature", levels[1], units::kelvin, sane_level, "The air inside is heated to at least this.");
    fields.add("fuel", levels[2], units::none, sane_level, "The fuel inside is raised to at least this.");
    fields.add("velocity", velocity, units::metres_per_second, sane_number,
               "Imposed on the air inside. Turns with the source.");
    fields.add("inherit_velocity", inherit_velocity, units::none, sane_number,
               "Imposes this share of the velocity of the particles or of the shape, plus `velocity`.");
    fields.add("expansion", expansion, units::per_second, sane_number,
               "The air inside swells at this rate; below 0 it is sucked away.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        start = given_start ? given_start->seconds
                            : parsed.placement().delay - parsed.context.scene.clock_of(parsed.map).preroll;
        check(parsed);
    });
    fields.on_load([this](const Fields::LoadContext& loading) {
        for (Script* const script : expressions())
            Codec<Script>::load(*script, loading.map, loading.context, loading.assets);
    });
}

void GasSource::check(const Fields::ParsedMap& parsed) const {
    if (parsed.has("shape") == parsed.has("emitters")) parsed.fail("needs either a 'shape' or 'emitters'");
    for (const char* key : {"position", "rotation", "scale"}) {
        if (emitters && parsed.has(key)) parsed.fail(key, "only applies to a 'shape'");
    }
    if (!levels[0] && !levels[1] && !levels[2] && !expansion && !imposes_velocity())
        parsed.fail("gives the gas nothing; it needs 'density', 'temperature', 'fuel', 'velocity' or 'expansion'");
    if (expansion && duration && duration->seconds == 0)
        parsed.fail("expansion", "is a rate, so it needs a 'duration' above 0");
}

std::vector<Script*> GasSource::expressions() {
    std::vector<Script*> scripts;
    for (std::optional<SourceNumber>* const number : {&levels[0], &levels[1], &levels[2], &expansion}) {
        if (*number) scripts.push_back(&(*number)->expression);
    }
    for (std::size_t i = 0; velocity && i < velocity->expressions.size(); ++i)
        scripts.push_back(&velocity->expressions[i]);
    return scripts;
}

void GasSource::compile_expressions() {
    ScriptScope scope{
        .variables = {{"position", ScriptVariable::Source::position, 3}, {"t", ScriptVariable::Source::time}}};
    for (Script* const script : expressions()) {
        const bool is_vector = velocity && velocity->expressions.size() == 1 && script == velocity->expressions.data();
        scope.form = is_vector ? ScriptScope::Form::vector : ScriptScope::Form::number;
        script->compile(scope);
    }
}

GasSources Codec<GasSources>::read(const Node& node, const ParseContext& context) {
    if (!node.is_map()) context.fail_expecting(node, "a map from names to settings");
    GasSources sources;
    bool valid = true;
    for (const Node& entry : node.children) {
        valid = try_parse([&] {
                    sources.push_back(Codec<GasSource>::read(entry, context.child(entry.key, any_number)));
                    sources.back().name = entry.key;
                }) &&
                valid;
    }
    if (!valid) throw ParseAborted();
    // Their order decides sums, and a cache key does not depend on the order in which they are written.
    std::ranges::sort(sources, {}, &GasSource::name);
    return sources;
}

void Codec<GasSources>::load(GasSources& sources, const Node& node, const ParseContext& context,
                             const AssetResolverPtr& assets) {
    for (GasSource& source : sources)
        load_assets(source, *node.find(source.name), context.child(source.name, any_number), assets);
}

std::string Codec<GasSources>::show(const GasSources& /*value*/) { return ""; }

Schema Codec<GasSources>::schema(const Range& range) { return schema::map_of(Codec<GasSource>::schema(range)); }

void GasDomain::declare(Fields& fields) {
    fields
        .add("size", size, units::metres, positive,
             "Full edge lengths. Each side moves to the nearest face of a voxel.")
        .required();
    fields.add("position", position, units::metres, any_number, "Its centre.");
    fields.add("open", open, "The sides that air may pass. `left`, `bottom` and `back` face −X, −Y and −Z.");
}

void BurnSettings::declare(Fields& fields) {
    fields.add("ignition", ignition, units::kelvin, sane_level, "Fuel burns at this temperature or above.");
    fields.add("rate", rate, units::per_second, sane_level, "Burning fuel falls as e^(−rate·t).");
    fields.add("heat", heat, units::kelvin, sane_level, "Added by each unit of fuel that burns.");
    fields.add("soot", soot, units::none, sane_level, "The density that each unit adds.");
    fields.add("expansion", expansion, units::none, sane_number,
               "Each unit swells the gas by this many times its volume.");
}

void GasSettings::declare(Fields& fields) {
    fields
        .add("voxel_size", voxel_size, units::metres, {.low = 1e-5, .high = 1e5},
             "Half the size takes eight times the memory, and up to sixteen times the time.")
        .required();
    fields.add("domain", domain, "A box with smooth walls, all of which is solved. Without one the gas has no bounds.");
    fields.add("ambient", ambient, units::kelvin, {.low = 1, .high = 1e6},
               "The temperature of the air at the start, and far away.");
    fields.add("gravity", gravity, units::metres_per_second_squared, sane_number,
               "The air accelerates by gravity × (weight × density − (temperature − ambient) / ambient).");
    fields.add("weight", weight, units::none, sane_number,
               "How much heavier than air the smoke is at density 1, as a share.");
    fields.add("wind", wind, units::metres_per_second, sane_number,
               "The velocity of the air at the start, and far away.");
    fields.add("cooling", cooling, units::per_second, non_negative,
               "The temperature above ambient falls as e^(−rate·t).");
    fields.add("dissipation", dissipation, units::per_second, non_negative, "The density falls as e^(−rate·t).");
    fields.add("viscosity", viscosity, square_metres_per_second, non_negative,
               "Smooths the flow. That of real air is far below what voxels can show.");
    fields.add("vorticity", vorticity, units::per_second, {.low = 0, .high = 1000},
               "Vorticity confinement, which strengthens the smallest swirls. Try 1 to 10.");
    fields.add("burn", burn, "How fuel burns.");
    fields.add("forces", forces, "The scene's forces that act on the air.");
    fields.add("obstacles", obstacles, "The planes and colliders that it flows round.");
    fields.add("cfl", cfl, units::none, {.low = 0.1, .high = 30},
               "A substep is divided so that nothing moves more voxels than this.");
    fields.add("cutoff", cutoff, units::none, {.low = 1e-6, .high = 0.1},
               "Without a `domain`, air stops being solved once its density and fuel are below this, and it is within "
               "2,000 K × this of `ambient`. A weaker gas has it lowered in proportion.");
    fields.add("sources", sources, "What gives it smoke, heat, fuel and motion.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        start = parsed.placement().delay - parsed.context.scene.clock_of(parsed.map).preroll;
        for (const GasSource& source : sources) start = min(start, source.start);
        if (!parsed.has("obstacles")) obstacles = ObstacleSelection::in_scope(parsed.map, parsed.context.scene);
        if (sources.empty() && !domain) parsed.fail("needs 'sources', or a 'domain'");
        if (domain && parsed.has("cutoff"))
            parsed.fail("cutoff", "does not apply with a 'domain', all of which is solved");
        place_lattice(parsed);
    });
}

// The lattice is the world's own, unless its effect turns a domain, whose walls must lie along it.
void GasSettings::place_lattice(const Fields::ParsedMap& parsed) {
    lattice = {Pose().scaled(Vec3::all(voxel_size))};
    if (!domain) return;
    const Placement& placement = parsed.placement("domain");
    if (placement.moves())
        parsed.fail("domain", "cannot follow an effect that moves; remove it, and the gas has no bounds");
    const Pose effect = placement.rigid_at(0);
    if (effect.x_axis != Pose().x_axis || effect.y_axis != Pose().y_axis) {
        lattice.pose = effect.scaled(Vec3::all(voxel_size));
        lattice_system = placement.system;
    }
    const Bounds box =
        Bounds::around(lattice.pose.to_local(effect.to_world(domain->position)), domain->size / (2 * voxel_size));
    if (max_component(max(abs(box.low), abs(box.high))) > max_cell_coordinate)
        parsed.fail("voxel_size",
                    fmt::format("is too small: the 'domain' reaches more than {:.0f} million voxels from the origin",
                                max_cell_coordinate / 1e6));
    CellBox cells{};
    for (int axis = 0; axis < 3; ++axis) {
        cells.low[axis] = static_cast<int>(std::floor(box.low[axis] + 0.5 + 1e-6));
        cells.high[axis] = max(static_cast<int>(std::floor(box.high[axis] + 0.5 + 1e-6)), cells.low[axis] + 1);
    }
    lattice.domain = cells;
    for (const DomainSide side : domain->open) {
        if (side == DomainSide::all) lattice.is_open.fill(true);
        if (side != DomainSide::all) lattice.is_open.at(static_cast<std::size_t>(side)) = true;
    }
}

bool GasSettings::has_particle_source() const {
    return std::ranges::any_of(sources, [](const GasSource& source) { return source.emitters.has_value(); });
}

bool GasSettings::carries(std::size_t field) const {
    return std::ranges::any_of(
        sources, [&](const GasSource& source) { return source.levels.at(field) || source.levels.back(); });
}

GasGrids GasSettings::blank_grids() const {
    GasGrids grids{lattice.pose, static_cast<float>(ambient)};
    grids.placement.position = lattice.centre_of({});
    for (PlacedGrid& grid : grids.scalars) grid.placement = grids.placement;
    return grids;
}

}  // namespace mote
