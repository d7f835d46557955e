#include "shot/scene/unused_settings.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "shot/scene/gallery.hpp"
#include "sim/events/event_graph.hpp"

namespace mote {
namespace {

/// One map of settings in the scene.
class SettingsBlock {
public:
    /// `node` may be null. `owner` is as in "emitter 'sparks'", or empty at the top of the scene.
    SettingsBlock(const Node* node, std::string owner, Diagnostics& diagnostics)
        : node_(node), owner_(std::move(owner)), diagnostics_(diagnostics) {}

    /// Returns the node at a dotted path, or null.
    const Node* find(std::string_view path) const {
        const Node* node = node_;
        while (node != nullptr && !path.empty()) {
            node = node->find(path.substr(0, path.find('.')));
            path.remove_prefix(path.find('.') == std::string_view::npos ? path.size() : path.find('.') + 1);
        }
        return node;
    }
    /// Returns an entry of one of its maps. `noun` says what that is, such as "source".
    SettingsBlock entry(std::string_view map, const std::string& name, std::string_view noun) const {
        return {find(map)->find(name), fmt::format("{} '{}' of {}", noun, name, owner_), diagnostics_};
    }

    bool has(std::string_view path) const { return find(path) != nullptr; }

    /// If `is_unused`, warns of each of those settings that is given. `reason` follows "does nothing".
    void warn_if(bool is_unused, std::initializer_list<std::string_view> paths, std::string_view reason) const {
        for (const std::string_view path : paths) {
            // A preset cannot be edited, and is not at fault if a shot leaves some of it unused.
            if (is_unused && has(path) && !(find(path)->where.source && built_in_bytes(find(path)->where.source->name)))
                diagnostics_.warn(find(path)->key_where, fmt::format("'{}'{}{} does nothing{}", path,
                                                                     owner_.empty() ? "" : " in ", owner_, reason));
        }
    }

private:
    const Node* node_;
    std::string owner_;
    Diagnostics& diagnostics_;
};

class UnusedSettingsCheck {
public:
    UnusedSettingsCheck(const Node& root, const SceneDescription& description, const Scene& scene,
                        Diagnostics& diagnostics)
        : root_(root),
          description_(description),
          scene_(scene),
          world_(scene.world),
          graph_(scene.world.emitters),
          diagnostics_(diagnostics) {}

    void warn() const {
        for (std::size_t i = 0; i < world_.emitters.size(); ++i) {
            check_births(i, block_of(description_.emitters[i]));
            check_attributes(i, block_of(description_.emitters[i]));
        }
        for (std::size_t i = 0; i < description_.forces.size(); ++i) {
            const auto feels_it = [&](const World::NamedGas& gas) {
                return std::ranges::count(gas.settings.forces.indices, i) > 0;
            };
            if (std::ranges::none_of(world_.gases, feels_it)) check_filter(description_.forces[i], "acts on");
            if (std::ranges::none_of(world_.gases, feels_it) && !world_.gases.empty() && world_.emitters.empty())
                diagnostics_.warn(
                    description_.forces[i].node->key_where,
                    description_.forces[i].owner + " acts on nothing; a gas feels only those in its own 'forces'");
        }
        for (const auto& gas : description_.gases) check_gas(gas.settings, block_of(gas));
        std::size_t collider_entry = 0;
        for (const auto& plane : description_.planes)
            check_collider(world_.collider_entries[collider_entry++], block_of(plane));
        for (const auto& collider : description_.colliders)
            check_collider(world_.collider_entries[collider_entry++], block_of(collider));
        for (const auto& look : description_.looks) check_look(look);
        check_solvers();
        check_pictures();
    }

private:
    template <class T>
    SettingsBlock block_of(const SceneDescription::Entry<T>& entry) const {
        return {entry.node, entry.owner, diagnostics_};
    }

    SettingsBlock top() const { return {&root_, "", diagnostics_}; }

    /// Whether the test holds for the settings of every emitter in the set, and there is one.
    template <class Test>
    bool all_emitters(const EmitterSet& emitters, Test test) const {
        bool has_one = false;
        for (std::size_t i = 0; i < world_.emitters.size(); ++i) {
            if (emitters.has(i) && !test(world_.emitters[i].settings)) return false;
            has_one = has_one || emitters.has(i);
        }
        return has_one;
    }

    static bool is_matter(const EmitterSettings& settings) { return settings.matter != nullptr; }
    static bool is_continuum(const EmitterSettings& settings) { return settings.is_continuum(); }

    void check_births(std::size_t index, const SettingsBlock& emitter) const {
        const EmitterSettings& settings = world_.emitters[index].settings;
        const bool is_child = graph_.has_parents(index);
        emitter.warn_if(!emitter.has("speed"), {"direction", "spread", "shape.angle"},
                        " without a 'speed'; it does not turn 'velocity'");
        emitter.warn_if(emitter.has("speed") && settings.direction.heading == DirectionMode::random,
                        {"spread", "shape.angle"}, " with 'direction: random'");
        emitter.warn_if(!settings.has_own_births(), {"start", "prewarm"}, ": it does not hold back events");
        emitter.warn_if(!is_child, {"max_generations"}, ", because no event starts that emitter");
        emitter.warn_if(!is_child && !settings.transform.varies() && !settings.shape->deforms(), {"inherit_velocity"},
                        ", because the emitter holds still and no event starts it");
        emitter.warn_if(settings.space == Space::local && !settings.transform.varies(), {"space"},
                        ", because the emitter holds still");
        emitter.warn_if(emitter.has("release") && parse_number(emitter.find("release")->text).value_or(0) != 0,
                        {"release"}, ": it is a condition, which a number always meets; write one such as 't > 0.5'");
        const bool has_fixed_start =
            !settings.shape->points().empty() && !emitter.has("speed") && !emitter.has("velocity");
        emitter.warn_if(has_fixed_start && !is_child && !settings.timing.rate && !settings.at_birth &&
                            !settings.each_step && world_.forces.empty(),
                        {"multiply"}, ", because the copies start on their originals and nothing parts them");
        emitter.warn_if(!emitter.has("spin"), {"spin_damping"}, " without a 'spin'");
        emitter.warn_if(!emitter.has("growth"), {"growth_damping"}, " without a 'growth'");

        const auto bounces_it = [&](const World::ColliderEntry& collider_entry) {
            return collider_entry.emitters.has(index) && collider_entry.surface.response == CollisionResponse::bounce;
        };
        emitter.warn_if(is_continuum(settings), {"restitution"},
                        ": matter rebounds by its own stiffness, and so does a liquid");
        emitter.warn_if(!settings.is_cloth(), {"springs.self_collision", "springs.thickness", "springs.facing"},
                        ", because only a grid or a mesh makes cloth");
        emitter.warn_if(settings.is_cloth() && !settings.springs->self_collision, {"springs.thickness"},
                        " with 'self_collision: false'");
        const auto blows_on_it = [&](const World::NamedForce& named) {
            return named.emitters.has(index) && named.force->is_aerodynamic();
        };
        emitter.warn_if(settings.is_cloth() && std::ranges::none_of(world_.forces, blows_on_it), {"springs.facing"},
                        " without a 'wind' or a 'drag'");
        emitter.warn_if(settings.liquid && (settings.liquid->surface_tension == 0 || world_.collider_entries.empty()),
                        {"liquid.adhesion"}, " without both a 'surface_tension' and an obstacle");
        emitter.warn_if(!is_continuum(settings) && std::ranges::none_of(world_.collider_entries, bounces_it),
                        {"restitution"}, ", because it meets no plane or collider to bounce off");
    }

    /// Returns the attributes of an emitter's particles that the outputs, and the looks in their images, read.
    AttributeSet attributes_read(std::size_t emitter) const {
        AttributeSet read;
        for (const Scene::NamedOutput& named : scene_.outputs) {
            if (!named.emitters.has(emitter)) continue;
            read.add(named.output->attributes());
            // Only paint is stateful.
            if (named.output->is_stateful()) read.add({Attribute::color, Attribute::opacity});
            for (const RenderSetup::LookAssignment& applied : scene_.render_setup.looks) {
                if (named.output->layers() && applied.emitters.has(emitter)) read.add(applied.look->attributes());
            }
        }
        return read;
    }

    bool may_be_read_by_script(std::size_t index) const {
        const EmitterSettings& settings = world_.emitters[index].settings;
        const auto reads_particles = [&](const World::NamedForce& named) {
            return named.emitters.has(index) && (named.weight || named.force->needs().identity);
        };
        const auto has_edit = [](const Scene::NamedOutput& named) { return static_cast<bool>(named.edit); };
        return settings.at_birth || settings.each_step || !settings.handed_down.empty() || !scene_.look_edits.empty() ||
               std::ranges::any_of(world_.forces, reads_particles) || std::ranges::any_of(scene_.outputs, has_edit);
    }

    void check_attributes(std::size_t index, const SettingsBlock& emitter) const {
        if (scene_.outputs.empty() || may_be_read_by_script(index)) return;
        const AttributeSet read = attributes_read(index);
        const auto check = [&](Attribute attribute, std::initializer_list<std::string_view> paths) {
            emitter.warn_if(
                !read.has(attribute), paths,
                fmt::format(", because no look or output uses the {} of its particles", name_of(attribute)));
        };
        check(Attribute::opacity, {"opacity", "over_life.opacity", "by_speed.opacity"});
        check(Attribute::color, {"color", "over_life.color", "by_speed.color"});
        check(Attribute::angle, {"angle", "spin"});
        emitter.warn_if(!read.has_custom(), {"orientation", "tumble"},
                        ", because no cache holds it and no 'instances' look draws it");
        emitter.warn_if(!read.has_custom(), {"attributes"}, ", because no output holds them");
        const auto weighs_it = [&](const World::NamedForce& named) {
            return named.emitters.has(index) && named.force->needs().mass;
        };
        emitter.warn_if(
            !read.has(Attribute::mass) && !emitter.has("springs") && std::ranges::none_of(world_.forces, weighs_it),
            {"mass"}, ": it matters only to springs, 'push', 'tether' and drag's 'coefficient'");
    }

    void check_collider(const World::ColliderEntry& collider_entry, const SettingsBlock& collider) const {
        const CollisionResponse response = collider_entry.surface.response;
        if (response != CollisionResponse::bounce) {
            collider.warn_if(
                true, {"restitution", "friction", "friction_model", "roughness"},
                response == CollisionResponse::kill ? " with 'response: kill'" : " with 'response: stick'");
        } else {
            collider.warn_if(!collider.has("friction"), {"friction_model"}, " without a 'friction'");
            collider.warn_if(all_emitters(collider_entry.emitters, is_continuum), {"restitution", "roughness"},
                             ": matter rebounds by its own stiffness, and so does a liquid");
        }
        const auto cannot_wet = [](const EmitterSettings& one) {
            return !one.liquid || one.liquid->surface_tension == 0;
        };
        collider.warn_if(response == CollisionResponse::kill || all_emitters(collider_entry.emitters, cannot_wet),
                         {"adhesion"}, ", because it holds back no 'liquid' with a 'surface_tension'");
        check_material(collider);
    }

    /// Nothing in a material can be animated, so its text is its value.
    static void check_material(const SettingsBlock& owner) {
        const auto share = [&](std::string_view path) {
            return owner.has(path) ? parse_number(owner.find(path)->text).value_or(0) : 0;
        };
        const bool refracts = share("material.specular") > 0 || share("material.transmission") > 0;
        owner.warn_if(!refracts && share("material.metallic") == 0, {"material.roughness"},
                      " without 'specular', 'metallic' or 'transmission'");
        owner.warn_if(!refracts, {"material.ior"}, " without 'specular' or 'transmission'");
        owner.warn_if(share("material.metallic") == 1, {"material.transmission"}, " with 'metallic: 1'");
    }

    /// Warns of a force or a look that applies to no particle.
    template <class T>
    void check_filter(const SceneDescription::Entry<T>& entry, std::string_view verb) const {
        if (!entry.settings.filter.emitters.is_none()) return;
        const Node* const listed = entry.node->find("emitters");
        diagnostics_.warn(listed != nullptr ? listed->where : entry.node->key_where,
                          fmt::format("{} {} no emitter; {}", entry.owner, verb,
                                      listed != nullptr ? "leave 'emitters' out for all"
                                                        : "for the particles of an effect, name that in 'emitters'"));
    }

    void check_look(const SceneDescription::Entry<LookSpec>& applied) const {
        const SettingsBlock look = block_of(applied);
        check_material(look);
        if (!look.has("file") && !look.has("gas")) check_filter(applied, "draws");
        if (!world_.gases.empty() && world_.emitters.empty() && applied.settings.look->draws_particles())
            diagnostics_.warn(
                applied.node->key_where,
                applied.owner + " draws particles, and the scene has none; for a gas, use a 'volume' look with 'gas'");
        if (const std::optional<std::size_t> gas = applied.settings.look->gas()) {
            const GasSettings& settings = world_.gases[*gas].settings;
            look.warn_if(!settings.carries(1), {"blackbody"}, ", because no source gives the gas a 'temperature'");
            look.warn_if(!settings.carries(0), {"gas"},
                         ", because no source gives it 'density' or 'fuel'; hot air alone is clear");
        }
        look.warn_if(scene_.render_setup.lights.empty() && scene_.render_setup.settings.bounces == 0, {"anisotropy"},
                     " without 'lights'");
        const bool never_dies =
            all_emitters(applied.settings.filter.emitters, [](const EmitterSettings& one) { return !one.lifetime; });
        if (never_dies && look.has("flipbook") && !look.has("flipbook.fps") && !look.has("flipbook.random_start"))
            diagnostics_.warn(look.find("flipbook")->key_where,
                              fmt::format("'flipbook' in look '{}' stays on its first frame: it needs an 'fps', or "
                                          "particles with a 'lifetime'",
                                          applied.name));
    }

    static void check_gas(const GasSettings& settings, const SettingsBlock& gas) {
        gas.warn_if(!settings.carries(2), {"burn"}, ", because no source gives 'fuel'");
        gas.warn_if(!settings.carries(1), {"cooling"}, ", because no source gives a 'temperature'");
        gas.warn_if(!settings.carries(0), {"dissipation", "weight"}, ", because no source gives 'density'");
        const auto stays_below = [](const std::optional<SourceNumber>& level, double limit) {
            return !level || (!level->expression && !level->keys.varies() && level->keys.at(0) < limit);
        };
        const auto is_cold = [&](const GasSource& source) {
            return stays_below(source.levels[1], settings.burn.ignition);
        };
        const bool never_burns =
            settings.ambient < settings.burn.ignition && std::ranges::all_of(settings.sources, is_cold);
        for (const GasSource& source : settings.sources) {
            const SettingsBlock own = gas.entry("sources", source.name, "source");
            own.warn_if(
                stays_below(source.levels[1], settings.ambient), {"temperature"},
                ": it is in kelvin, and below the gas's 'ambient'; for smoke that sinks, give the gas a 'weight'");
            own.warn_if(never_burns && (gas.has("burn") || !source.levels[0]), {"fuel"},
                        ", because no source's 'temperature' reaches 'burn.ignition'");
        }
    }

    void check_solvers() const {
        top().warn_if(std::ranges::none_of(world_.emitters, is_matter, &World::NamedEmitter::settings), {"mpm"},
                      ", because no emitter has 'matter'");
        top().warn_if(all_emitters({}, is_continuum), {"integrator"},
                      ", because matter has an integrator of its own, and so does a liquid");
        const auto ignores_preroll = [&](const SceneDescription::Entry<EmitterSettings>& one) {
            return one.source > 0 || one.settings.timing.start || !one.settings.has_own_births();
        };
        top().warn_if(world_.gases.empty() && !world_.emitters.empty() &&
                          std::ranges::all_of(description_.emitters, ignores_preroll),
                      {"time.preroll"},
                      description_.scene_settings.size() > 1
                          ? ", because effects keep their own, and no other emitter uses it"
                          : ", because every emitter sets its own 'start'");
    }

    void check_pictures() const {
        const RenderSetup& render_setup = scene_.render_setup;
        if (!render_setup.camera) {
            top().warn_if(
                std::ranges::none_of(scene_.outputs,
                                     [](const Scene::NamedOutput& named) { return named.output->look().has_value(); }),
                {"looks"}, " without a 'camera'");
            return top().warn_if(true, {"render", "lights"}, " without a 'camera'");
        }
        const auto has_look = [&](Look::Shading shading) {
            return std::ranges::any_of(render_setup.looks,
                                       [&](const auto& applied) { return applied.look->shading() == shading; });
        };
        const auto is_lit = [](const RenderSetup::Obstacle& obstacle) {
            return obstacle.appearance.material || obstacle.appearance.holdout.kind == HoldoutKind::shadow;
        };
        const bool has_surface =
            has_look(Look::Shading::surface) || std::ranges::any_of(render_setup.obstacles, is_lit);
        const bool has_volume = has_look(Look::Shading::volume);
        const bool has_scattering = has_volume || has_look(Look::Shading::lit_sprites);
        const bool has_bounces = render_setup.settings.bounces > 0;
        const bool shows_sky = std::ranges::any_of(
            render_setup.lights, [](const RenderSetup::NamedLight& named) { return named.light->is_visible(); });
        top().warn_if(!has_surface && !has_scattering && !shows_sky, {"lights"},
                      ", because nothing is lit; points and billboards need 'lit: true'");
        top().warn_if(!has_surface && !has_scattering, {"render.bounces"}, ", because nothing is lit");
        top().warn_if(!has_surface && !(has_volume && has_bounces), {"render.denoise"},
                      ", because the picture has no surface, and no volume with 'bounces'");
        top().warn_if(!has_bounces && (!has_scattering || render_setup.lights.empty()), {"render.shadow_resolution"},
                      ", because no light falls on a volume or on lit particles");
        top().warn_if(has_bounces && !has_look(Look::Shading::lit_sprites) && !has_look(Look::Shading::unlit_sprites),
                      {"render.shadow_resolution"}, " with 'bounces', except on points and billboards");
        const auto shows_plate = [](const Scene::NamedOutput& named) {
            return named.output->layers().value_or(AovSet{}).plate;
        };
        top().warn_if(!has_surface && std::ranges::none_of(scene_.outputs, shows_plate), {"render.plate"},
                      ", because it lies only under PNGs and movies");
        for (const auto& light : description_.lights) {
            block_of(light).warn_if(!has_bounces && !has_surface && has_scattering && !light.settings->has_position(),
                                    {"angle"}, ", because without 'bounces' it softens only the shadows on surfaces");
        }
        const Camera& camera = *render_setup.camera;
        top().warn_if(camera.track && camera.track->vertical_fov && !camera.f_stop && !camera.sensor_height,
                      {"camera.sensor_width"},
                      " beside a track's field of view, unless 'sensor_height' or 'f_stop' is set");
    }

    const Node& root_;
    const SceneDescription& description_;
    const Scene& scene_;
    const World& world_;
    EventGraph graph_;
    Diagnostics& diagnostics_;
};

}  // namespace

void warn_of_unused_settings(const Node& root, const SceneDescription& description, const Scene& scene,
                             Diagnostics& diagnostics) {
    UnusedSettingsCheck(root, description, scene, diagnostics).warn();
}

}  // namespace mote
