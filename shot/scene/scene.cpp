#include "shot/scene/scene.hpp"

#include <algorithm>
#include <map>

#include "forces/force_script.hpp"
#include "io/points/attribute_names.hpp"
#include "shot/scene/assets.hpp"
#include "shot/scene/output_paths.hpp"
#include "shot/scene/scene_description.hpp"
#include "shot/scene/unused_settings.hpp"
#include "sim/events/cycles.hpp"
#include "sim/gas/sources/shape_coverage.hpp"
#include "sim/scripts/link_scripts.hpp"
#include "sim/solver_factory.hpp"

namespace mote {
namespace {

// The colours of the guides.
constexpr Vec3f emitter_orange{1, 0.45F, 0.05F};
constexpr Vec3f collider_blue{0.05F, 0.45F, 1};
constexpr Vec3f region_green{0.15F, 0.9F, 0.2F};
constexpr Vec3f gas_violet{0.7F, 0.25F, 1};

Guide domain_guide(const GasSettings& gas) {
    const auto [low, high] = *gas.lattice.domain;

    const Transform transform{{(low + high).as<double>() * (gas.voxel_size / 2), gas.lattice_system},
                              {{}, gas.lattice_system},
                              Scale{(high - low).as<double>() * gas.voxel_size}};
    return {box_type().make(), Trajectory(transform), gas_violet};
}

void check_force_on_gas(const World::NamedForce& entry, const Fields::ParsedMap& gas) {
    if (entry.force->gas())
        gas.fail("forces",
                 fmt::format("names '{}', which is the wind of a gas and acts only on particles", entry.name));
    if (entry.force->needs().identity || (entry.weight && script_needs(entry.weight).identity))
        gas.fail("forces", fmt::format("names '{}', which needs particles; on air, a force may read only the position, "
                                       "the velocity and the time",
                                       entry.name));
}

/// Loads the files that a description names, checks its entries against one another, and makes a Scene of them.
class SceneBuilder {
public:
    SceneBuilder(const SceneTree& tree, SceneDescription& description, SceneContext& context)
        : tree_(tree),
          description_(description),
          context_(context),
          assets_(std::make_shared<FileAssets>(scene_.provenance.input_digests)) {}

    Scene build() {
        scene_.where = {tree_.root().where.source};
        scene_.world.clock = context_.clock;
        scene_.world.mpm_grids = description_.mpm_grids;
        add_render_settings();
        add_camera();
        add_all(description_.emitters, &SceneBuilder::add_emitter);
        if (has_all_emitters()) report_endless_cycles(scene_.world.emitters, context_.diagnostics);
        for (std::size_t i = 0; i < scene_.world.emitters.size(); ++i)
            link([&] { link_emitter_scripts(scene_.world, i); });
        add_all(description_.forces, &SceneBuilder::add_force);
        add_all(description_.planes, &SceneBuilder::add_collider<PlaneSettings>);
        add_all(description_.colliders, &SceneBuilder::add_collider<ColliderSettings>);
        add_all(description_.gases, &SceneBuilder::add_gas);
        add_all(description_.lights, &SceneBuilder::add_light);
        add_all(description_.looks, &SceneBuilder::add_look);
        add_all(description_.outputs, &SceneBuilder::add_output);
        for (const SceneTree::Source& source : tree_.sources) add_default_look(source.root);
        assets_->release_unused();

        check_solver_settings();
        if (scene_.outputs.empty()) warn(scene_.where, "the scene has no 'outputs', so nothing is written");
        record_provenance();
        return std::move(scene_);
    }

private:
    template <class T>
    using Entry = SceneDescription::Entry<T>;

    template <class T>
    void add_all(SceneDescription::Section<T>& entries, void (SceneBuilder::*add)(Entry<T>&, const ParseContext&)) {
        for (Entry<T>& entry : entries) try_parse([&] { (this->*add)(entry, {context_, entry.owner}); });
    }

    bool has_all_emitters() const { return scene_.world.emitters.size() == context_.emitter_names.size(); }

    /// Compiles scripts, unless an emitter has an error, in which case its attributes would seem to be unknown.
    void link(const std::function<void()>& compile) {
        try {
            if (has_all_emitters()) compile();
        } catch (const SceneError& error) {
            for (const Diagnostic& diagnostic : error.diagnostics())
                context_.diagnostics.add(diagnostic.where, diagnostic.message);
        }
    }

    void add_render_settings() {
        if (const Node* const node = tree_.root().find("render"); node != nullptr && node->is_map())
            try_parse([&] { load_assets(description_.render, *node, {context_, "", "render"}, assets_); });
        const std::int64_t seed = description_.scene_settings.front().seed;
        scene_.render_setup.settings = description_.render;
        scene_.render_setup.settings.seed = static_cast<std::uint32_t>(seed ^ seed >> 32);
        scene_.render_setup.emitter_names = context_.emitter_names;
    }

    void add_camera() {
        if (!description_.camera) return;
        try_parse([&] {
            load_assets(*description_.camera, *tree_.root().find("camera"), {context_, "", "camera"}, assets_);
            scene_.render_setup.camera = description_.camera;
        });
    }

    void add_emitter(Entry<EmitterSettings>& entry, const ParseContext& context) {
        const Node& node = *entry.node;
        load_assets(entry.settings, node, context, assets_);
        const EmitterSettings& settings = entry.settings;
        for (const CustomAttribute& attribute : settings.attributes.list)
            try_parse([&] { check_attribute(attribute, context); });
        if (settings.has_own_births())
            scene_.guides.push_back({settings.shape, Trajectory(settings.transform), emitter_orange});
        if (settings.matter && settings.timing.burst && node.find("shape") == nullptr && node.find("speed") == nullptr)
            warn(node.find("burst")->key_where,
                 fmt::format("the matter of {} is born in one point and stays there; 'fill' a shape instead",
                             context.owner));
        const SceneSettings& top_level = description_.scene_settings[entry.source];
        scene_.world.emitters.push_back({entry.name, settings, node.key_where, top_level.seed, top_level.integrator,
                                         description_.mpm_grid_of_source[entry.source]});
        context_.topologies.push_back(settings.is_cloth() ? settings.topology() : nullptr);
    }

    /// Runs last, because these checks depend on the seed and on the other emitters.
    void check_solver_settings() {
        for (const World::NamedEmitter& emitter : scene_.world.emitters) {
            const std::optional<SolverFault> fault = find_solver_fault(emitter, scene_.world);
            if (!fault) continue;
            const Node& node =
                *std::ranges::find(description_.emitters, emitter.name, &Entry<EmitterSettings>::name)->node;
            const ParseContext own{context_, fmt::format("emitter '{}'", emitter.name)};
            const ParseContext context = fault->block.empty() ? own : own.child(fault->block, any_number);
            const Fields::ParsedMap parsed{fault->block.empty() ? node : *node.find(fault->block), context};
            try_parse(
                [&] { fault->key.empty() ? parsed.fail(fault->message) : parsed.fail(fault->key, fault->message); });
        }
    }

    void check_attribute(const CustomAttribute& attribute, const ParseContext& context) const {
        const ParseContext own = context.child("attributes", any_number);
        const auto is_oriented = [](const Entry<EmitterSettings>& entry) {
            return static_cast<bool>(entry.settings.orientation);
        };
        if ((attribute.name == orient_column || attribute.name == angular_velocity_column) &&
            std::ranges::any_of(description_.emitters, is_oriented))
            own.fail(attribute.where,
                     fmt::format("cannot add '{}', which holds the particles' 'orientation' and 'tumble' in this scene",
                                 attribute.name));
        if (is_standard_name(attribute.name) || attribute.name == unretimed_velocity_column || attribute.name == "t" ||
            attribute.name == "dt")
            own.fail(attribute.where, fmt::format("cannot add '{}', which is a name of mote's own", attribute.name));
        for (const World::NamedEmitter& other : scene_.world.emitters) {
            const CustomAttribute* const same = other.settings.attributes.find(attribute.name);
            if (same != nullptr && same->width() != attribute.width())
                own.fail(attribute.where, fmt::format("makes '{}' a {}, but emitter '{}' does not", attribute.name,
                                                      attribute.width() == 1 ? "number" : "vector", other.name));
        }
    }

    void add_force(Entry<ForceSpec>& entry, const ParseContext& context) {
        auto& [force, filter, region_settings] = entry.settings;
        load_assets(*force, *entry.node, context, assets_);
        load_assets(region_settings, *entry.node, context, assets_);
        if (const auto& region = region_settings.region)
            scene_.guides.push_back({region->shape(), Trajectory(region->transform()), region_green});
        scene_.world.forces.push_back({entry.name, force, region_settings.region, filter.emitters,
                                       description_.scene_settings[entry.source].seed, region_settings.weight});
        link([&] { link_force(scene_.world, scene_.world.forces.back(), *entry.settings.force); });
    }

    template <class Physical>
    void add_collider(Entry<ColliderSpec<Physical>>& entry, const ParseContext& context) {
        const Node& node = *entry.node;
        load_assets(entry.settings, node, context, assets_);
        const auto& [physical, appearance, filter] = entry.settings;
        const CollisionBody body = physical.body();
        const ShapePtr shape = physical.outline();
        scene_.world.collider_entries.push_back({shape ? std::optional(entry.name) : std::nullopt, body,
                                                 physical.is_container(), physical.surface, filter.emitters});
        scene_.guides.push_back({shape, body.trajectory, collider_blue});
        if (appearance.material && !appearance.material->glows()) warn_if_unlit(node, context);
        const AnimatedShape*& same_mesh = shape_by_mesh_[body.meshes()];
        const auto animated_shape = std::make_shared<AnimatedShape>(body, same_mesh);
        same_mesh = animated_shape.get();
        scene_.render_setup.obstacles.push_back(
            {entry.name, animated_shape, appearance, filter.emitters, physical.is_container()});
        if (appearance.material && appearance.material->texture && body.meshes() != nullptr &&
            body.meshes()->mesh().uvs.empty())
            Fields::ParsedMap{node, context}.fail("material", "has a 'texture', which needs UVs that the mesh lacks");
    }

    void add_gas(Entry<GasSettings>& entry, const ParseContext& context) {
        const Node& node = *entry.node;
        GasSettings& settings = entry.settings;
        load_assets(settings, node, context, assets_);
        for (GasSource& source : settings.sources) {
            link([&] { source.compile_expressions(); });
            if (!source.shape) continue;
            scene_.guides.push_back({source.shape, Trajectory(source.transform), gas_violet});
            const ParseContext own = context.child("sources", any_number).child(source.name, any_number);
            if (source.radius && has_inside(*source.shape))
                Fields::ParsedMap{*node.find("sources")->find(source.name), own}.fail(
                    "radius", "only applies to particles, and to a shape without an inside; give the 'shape' its size");
        }
        if (settings.domain) scene_.guides.push_back(domain_guide(settings));
        scene_.world.gases.push_back({entry.name, settings, node.find("voxel_size")->where});
        for (std::size_t i = 0;
             scene_.world.forces.size() == context_.forces.size() && i < settings.forces.indices.size(); ++i)
            check_force_on_gas(scene_.world.forces[settings.forces.indices[i]], {node, context});
    }

    void add_light(Entry<std::shared_ptr<Light>>& entry, const ParseContext& context) {
        load_assets(*entry.settings, *entry.node, context, assets_);
        scene_.render_setup.lights.push_back({entry.name, entry.settings});
    }

    void add_look(Entry<LookSpec>& entry, const ParseContext& context) {
        auto& [look, filter, edit] = entry.settings;
        load_assets(edit, *entry.node, context, assets_);
        load_assets(*look, *entry.node, context, assets_);
        if (look->needs_light()) warn_if_unlit(*entry.node, context);
        if (edit && !look->draws_particles())
            Fields::ParsedMap{*entry.node, context}.fail(edit.where ? "where" : "edit", "only applies to particles");
        if (edit) scene_.look_edits[scene_.render_setup.looks.size()] = edit;
        scene_.render_setup.looks.push_back({entry.name, look, filter.emitters});
    }

    /// A scene or an effect without `looks` shows its own emitters as points and its gases as volumes, unless another
    /// look names them.
    void add_default_look(const Node& root) {
        if (root.find("looks") != nullptr) return;
        for (std::size_t i = 0; i < context_.gases.size(); ++i) {
            const auto draws_it = [&](const RenderSetup::LookAssignment& applied) { return applied.look->gas() == i; };
            if (context_.gases[i].prefix == prefix_of(root) &&
                std::ranges::none_of(scene_.render_setup.looks, draws_it))
                scene_.render_setup.looks.push_back(
                    {context_.gases[i].name, make_default_gas_look(i, placement_of(root).scale), {}});
        }
        EmitterSet emitters = emitters_in_scope(root, context_, false);
        for (const Entry<LookSpec>& entry : description_.looks) {
            if (entry.node->find("emitters") == nullptr) continue;
            emitters.chosen.resize(context_.emitter_names.size(), true);
            for (std::size_t i = 0; i < emitters.chosen.size(); ++i)
                emitters.chosen[i] = emitters.chosen[i] && !entry.settings.filter.emitters.has(i);
        }
        if (!emitters.is_none())
            scene_.render_setup.looks.push_back({prefix_of(root) + "points", points_look_type().make(), emitters});
    }

    void add_output(Entry<OutputSpec>& entry, const ParseContext& context) {
        const Node& node = *entry.node;
        Output& output = *entry.settings.output;
        const FramePath& path = entry.settings.destination.path;
        const EmitterSet& emitters = entry.settings.destination.filter.emitters;
        load_assets(output, node, context, assets_);
        const Fields::ParsedMap parsed{node, context};
        try_parse([&] { output.bind({parsed, path, emitters, scene_.world, scene_.render_setup}); });
        try_parse([&] { check_output_path(path, output, scene_, parsed); });
        try_parse([&] { check_index_path(path, output, scene_, parsed); });
        warn_of_output_path(path, parsed);
        if (output.layers() && tree_.root().find("camera") == nullptr)
            parsed.fail("is an image, but the scene has no 'camera'");
        ParticleEdit& edit = entry.settings.edit;
        load_assets(edit, node, context, assets_);
        if (edit && output.affects_images()) parsed.fail(edit.where ? "where" : "edit", "does not apply to paint");
        for (const char* key : {"emitters", "where", "edit"}) {
            if (output.gas() && parsed.has(key)) parsed.fail(key, "does not apply to a gas");
        }
        if (const auto of_look = output.look() ? scene_.look_edits.find(*output.look()) : scene_.look_edits.end();
            of_look != scene_.look_edits.end()) {
            if (edit) parsed.fail(edit.where ? "where" : "edit", "cannot be added to those of its look");
            edit = of_look->second;
        }
        std::string loaded = output.loaded_identity();
        for (const Script* script : {&edit.where, &edit.edit}) {
            for (const Script::Reference& reference : script->references)
                loaded += reference.texture ? scene_.provenance.input_digests->of_name(reference.file.path) : "";
        }
        scene_.outputs.push_back(
            {entry.name, entry.settings.output, path, emitters, node.key_where,
             loaded.empty() ? digest_of_settings(node) : digest_of_all({digest_of_settings(node), loaded}), edit});
    }

    void record_provenance() {
        Provenance& provenance = scene_.provenance;
        provenance.scene_files = tree_.files;
        for (const auto& [section, file] : description_.files) {
            // An obstacle's texture changes only the pictures.
            const auto has_texture = [&, &path = file.path](const RenderSetup::Obstacle& obstacle) {
                return obstacle.appearance.material && obstacle.appearance.material->texture_file.path == path;
            };
            const bool is_texture = (section == "planes" || section == "colliders") &&
                                    std::ranges::any_of(scene_.render_setup.obstacles, has_texture);
            (is_texture || section == "outputs" ? provenance.render_setup : provenance.part_of(section))
                .files.push_back(file);
        }
        for (const SceneTree::Source& source : tree_.sources) provenance.digest_settings(source.root);
        for (const Scene::NamedOutput& named : scene_.outputs) {
            Digest& render_setup = provenance.render_setup.settings;
            if (!named.output->loaded_identity().empty())
                provenance.outputs = digest_of_all({provenance.outputs, named.settings});
            if (named.output->affects_images()) render_setup = digest_of_all({render_setup, named.settings});
        }
    }

    void warn_if_unlit(const Node& node, const ParseContext& context) {
        // An effect brings its looks even to a shot that makes no pictures.
        if (!prefix_of(node).empty() && tree_.root().find("camera") == nullptr) return;
        // With bounces, what glows may light it.
        if (tree_.root().find("lights") == nullptr && description_.lights.empty() && description_.render.bounces == 0)
            warn(node.key_where, context.owner + " will be black, because the scene has no 'lights'");
    }

    void warn(const SourceLocation& where, const std::string& message) { context_.diagnostics.warn(where, message); }

    const SceneTree& tree_;
    SceneDescription& description_;
    SceneContext& context_;
    Scene scene_;
    std::shared_ptr<FileAssets> assets_;
    std::map<const MeshSequence*, const AnimatedShape*> shape_by_mesh_;
};

Scene build_scene(const SceneTree& tree, Diagnostics& diagnostics) {
    SceneContext context{diagnostics};
    SceneDescription description = describe_scene(tree, context);
    Scene scene = SceneBuilder(tree, description, context).build();
    diagnostics.throw_if_any();
    warn_of_unused_settings(tree.root(), description, scene, diagnostics);
    scene.warnings = diagnostics.warnings();
    return scene;
}

}  // namespace

Scene load_scene(const std::filesystem::path& path, std::span<const std::string> overrides) {
    Diagnostics diagnostics;
    return build_scene(load_scene_tree(path, overrides, diagnostics), diagnostics);
}

Scene parse_scene(std::string_view text) {
    Diagnostics diagnostics;
    return build_scene(parse_scene_tree(text, diagnostics), diagnostics);
}

}  // namespace mote
