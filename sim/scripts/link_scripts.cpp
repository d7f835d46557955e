#include "sim/scripts/link_scripts.hpp"

#include "sim/particles/snapshot.hpp"

namespace mote {
namespace {

EmitterSet only_emitter(const World& world, std::size_t emitter) {
    EmitterSet set{std::vector<bool>(world.emitters.size())};
    set.chosen[emitter] = true;
    return set;
}

EmitterSet parents_of(const World& world, std::size_t emitter) {
    EmitterSet parents;
    for (const World::NamedEmitter& other : world.emitters) {
        const std::vector<EmitterRef> targets = other.settings.events.targets();
        parents.chosen.push_back(std::ranges::count(targets, emitter, &EmitterRef::index) > 0);
    }
    return parents;
}

ScriptScope birth_scope(const World& world, std::size_t emitter, const EmitterSet& parents) {
    using Source = ScriptVariable::Source;
    ScriptScope scope = scope_of_emitters(world, only_emitter(world, emitter), ScriptScope::Form::statements);
    // A point cache's own normals and UVs come first.
    for (const ScriptVariable& variable :
         {ScriptVariable{"normal", Source::normal, 3}, ScriptVariable{"uv", Source::uv, 3}}) {
        if (std::ranges::count(scope.variables, variable.name, &ScriptVariable::name) == 0)
            scope.variables.push_back(variable);
    }
    if (parents.is_none()) return scope;
    for (const ScriptVariable& variable : scope_of_emitters(world, parents, scope.form).variables) {
        if (variable.source != Source::time && variable.source != Source::step)
            scope.variables.push_back({variable.name, variable.source, variable.width, false, true});
    }
    return scope;
}

bool emits_with_uvs(const EmitterSettings& settings) {
    const std::optional<Geometry> geometry = settings.shape->geometry();
    const auto* const mesh = geometry ? std::get_if<MeshGeometry>(&*geometry) : nullptr;
    return mesh != nullptr && !mesh->meshes->mesh().uvs.empty() && settings.is_from_surface();
}

void check_uses(const EmitterSettings& settings) {
    using Source = ScriptVariable::Source;
    const auto refuse = [](const Script& script, std::string_view word, std::string_view message) {
        throw SceneError({script.diagnose(script.text.find(word), message)});
    };
    for (const Script* script : {&settings.at_birth, &settings.release}) {
        if (script->reads(Source::uv) && !emits_with_uvs(settings))
            refuse(*script, "uv", "'uv' needs births on the surface of a mesh that has UVs");
    }
    if (settings.release.reads(Source::age))
        refuse(settings.release, "age", "a particle has no 'age' until it is released; use 't'");
    if (settings.release.reads(Source::step))
        refuse(settings.release, "dt", "a particle takes no step, so has no 'dt', until it is released");
    for (const Script* script : {&settings.at_birth, &settings.each_step}) {
        if (settings.is_coupled() && script->writes(Source::mass))
            refuse(*script, "mass", "the 'mass' of springs, matter and liquids cannot be changed");
    }
    if (settings.liquid && settings.each_step.writes(Source::radius))
        refuse(settings.each_step, "radius",
               "the 'radius' of a liquid gives its volume, and cannot be changed after birth; for its look, use "
               "'over_life' or a look's 'edit'");
    if (settings.matter && settings.each_step.writes(Source::position))
        refuse(settings.each_step, "position", "matter cannot be moved to a 'position'; change its 'velocity'");
}

}  // namespace

ScriptScope scope_of_emitters(const World& world, const EmitterSet& emitters, ScriptScope::Form form) {
    ScriptScope scope = ScriptScope::of_particle(form);
    for (const CustomColumn& column : custom_columns(world, emitters)) {
        if (!column.is_derived) scope.add_attribute(column.name, column.width);
    }
    return scope;
}

void link_emitter_scripts(World& world, std::size_t emitter) {
    EmitterSettings& settings = world.emitters[emitter].settings;
    if (!settings.at_birth && !settings.each_step && !settings.release) return;
    const EmitterSet parents = parents_of(world, emitter);
    settings.at_birth.compile(birth_scope(world, emitter, parents));
    ScriptScope scope = scope_of_emitters(world, only_emitter(world, emitter), ScriptScope::Form::statements);
    scope.has_events = scope.has_neighbours = true;
    settings.each_step.compile(scope);
    scope = birth_scope(world, emitter, {std::vector<bool>(1)});
    scope.form = ScriptScope::Form::number;
    settings.release.compile(scope);
    check_uses(settings);

    const std::span<const ScriptVariable> variables = settings.at_birth.variables();
    for (std::size_t parent = 0; parent < world.emitters.size(); ++parent) {
        if (parents.has(parent) && std::ranges::any_of(variables, &ScriptVariable::is_of_parent))
            world.emitters[parent].settings.handed_down[emitter].assign(variables.begin(), variables.end());
    }
}

void link_force(World& world, World::NamedForce& entry, Force& force) {
    const ScriptScope scope = scope_of_emitters(world, entry.emitters, ScriptScope::Form::number);
    force.link(scope, entry.name);
    entry.weight.compile(scope);
    for (std::size_t i = 0; !force.required_attribute().empty() && i < world.emitters.size(); ++i) {
        if (std::ranges::count(custom_columns(world, only_emitter(world, i)), force.required_attribute(),
                               &CustomColumn::name) > 0)
            continue;
        if (entry.emitters.is_all()) entry.emitters.chosen.assign(world.emitters.size(), true);
        if (entry.emitters.has(i)) entry.emitters.chosen[i] = false;
    }
    for (std::size_t i = 0; force.flock_rules(0) && i < world.emitters.size(); ++i) {
        if (entry.emitters.has(i))
            std::ranges::copy(flock_steering(entry.name),
                              std::back_inserter(world.emitters[i].settings.hidden_attributes));
    }
}

}  // namespace mote
