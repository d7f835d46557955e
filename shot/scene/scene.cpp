#include "shot/scene/scene.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/runtime/text.hpp"
#include "io/points/attribute_names.hpp"
#include "shot/scene/assets.hpp"
#include "shot/scene/scene_settings.hpp"
#include "shot/scene/scene_tree.hpp"
#include "shot/scene/unused_settings.hpp"
#include "sim/events/cycles.hpp"
#include "sim/solver_factory.hpp"

namespace mote {
namespace {

/// A newer scene would only give misleading complaints about unknown keys.
void refuse_newer_version(const Node& root) {
    const Node* const version = root.find("version");
    if (version != nullptr && parse_number(version->text).value_or(0) > scene_version) {
        throw SceneError(version->where, fmt::format("the scene is of version {}, but this mote reads up to version {}",
                                                     version->text, scene_version));
    }
}

/// Whether two patterns name the same file on the first or the last frame.
bool paths_clash(const FramePath& a, const FramePath& b, const FrameRange& frames) {
    return std::ranges::any_of(std::array{frames.first, frames.last}, [&](int frame) {
        return std::filesystem::path(a.at(frame)).lexically_normal() ==
               std::filesystem::path(b.at(frame)).lexically_normal();
    });
}

std::vector<std::string> names_in(const Node* section) {
    std::vector<std::string> names;
    if (section != nullptr && section->is_map())
        std::ranges::transform(section->children, std::back_inserter(names), &Node::key);
    return names;
}

// The colours of the guides.
constexpr Vec3f emitter_orange{1, 0.45F, 0.05F};
constexpr Vec3f collider_blue{0.05F, 0.45F, 1};
constexpr Vec3f region_green{0.15F, 0.9F, 0.2F};

class SceneReader {
public:
    SceneReader(const Node& root, Diagnostics& diagnostics) : root_(root), context_{diagnostics} {
        add_loaders(context_, scene_.provenance.input_digests);
        context_.emitter_names = names_in(root.find("emitters"));
        context_.collider_names = names_in(root.find("colliders"));
    }

    Scene read() {
        read_time();
        read_part("camera", [&](const Node& node, const ParseContext& context) {
            scene_.render_setup.camera = Codec<Camera>::read(node, context);
        });
        read_part("render", [&](const Node& node, const ParseContext& context) {
            read_settings(scene_.render_setup.settings, node, context);
        });
        read_part("mpm", [&](const Node& node, const ParseContext& context) {
            read_settings(scene_.world.mpm, node, context);
        });
        read_section("emitters", &SceneReader::read_emitter);
        if (scene_.world.emitters.size() == context_.emitter_names.size())
            report_endless_cycles(scene_.world.emitters, context_.diagnostics);
        read_section("forces", &SceneReader::read_force);
        read_section("planes", &SceneReader::read_collider<PlaneSettings>);
        read_section("colliders", &SceneReader::read_collider<ColliderSettings>);
        read_section("lights", &SceneReader::read_light);
        read_section("looks", &SceneReader::read_look);
        read_section("outputs", &SceneReader::read_output);
        if (root_.find("looks") == nullptr)
            scene_.render_setup.looks.push_back({"points", points_look_type().make(), {}});

        SceneSettings settings;
        settings.declare(top_level_);
        top_level_.reserve("extends");  // The key is already resolved; this is for typo suggestions.
        try_parse([&] { top_level_.read(root_, {context_}); });
        scene_.world.seed = settings.seed;
        scene_.world.integrator = settings.integrator;
        check_solver_settings();
        warn_if_no_outputs();
        scene_.where = {root_.where.source};
        scene_.provenance.digest_settings(root_);
        for (const Scene::NamedOutput& named : scene_.outputs) {
            Digest& render_setup = scene_.provenance.render_setup.settings;
            if (named.output->affects_images()) render_setup = digest_of_all({render_setup, named.settings});
        }
        return std::move(scene_);
    }

private:
    void read_part(std::string_view key, const std::function<void(const Node&, const ParseContext&)>& read_value) {
        top_level_.reserve(key);
        if (const Node* const node = root_.find(key))
            try_parse([&] { read_value(*node, {context_, "", std::string(key)}); });
        std::ranges::move(std::exchange(context_.named_files, {}),
                          std::back_inserter(scene_.provenance.part_of(key).files));
    }

    /// Reads a section that maps names to entries.
    void read_section(std::string_view key, void (SceneReader::*read_entry)(const Node&, const ParseContext&)) {
        read_part(key, [&](const Node& section, const ParseContext& context) {
            if (!section.is_map()) context.fail_expecting(section, "a map from names to settings");
            for (const Node& entry : section.children) {
                const std::string owner = fmt::format("{} '{}'", key.substr(0, key.size() - 1), entry.key);
                try_parse([&] { (this->*read_entry)(entry, {context_, owner}); });
            }
        });
    }

    /// Reads `time`. It comes first, because a duration in frames such as `12f` depends on it.
    void read_time() {
        read_part("time", [&](const Node& node, const ParseContext& context) {
            // The first pass finds the frame rate, with errors ignored. The second can then read a preroll given in
            // frames.
            Diagnostics ignored_diagnostics;
            SceneContext first_pass{ignored_diagnostics};
            TimeSettings time;
            try_parse([&] { read_settings(time, node, {first_pass}); });
            context_.clock = time.clock();
            context_.clock = Codec<TimeSettings>::read(node, context).clock();
        });
        scene_.world.clock = context_.clock;
    }

    void read_emitter(const Node& node, const ParseContext& context) {
        const auto settings = Codec<EmitterSettings>::read(node, context);
        for (const CustomAttribute& attribute : settings.attributes.list)
            try_parse([&] { check_attribute(attribute, context); });
        if (settings.has_own_births())
            scene_.guides.push_back({settings.shape, Trajectory(settings.transform), emitter_orange});
        if (settings.matter && settings.timing.burst && node.find("shape") == nullptr && node.find("speed") == nullptr)
            warn(node.find("burst")->key_where,
                 fmt::format("the matter of {} is born in one point and stays there; 'fill' a shape instead",
                             context.owner));
        scene_.world.emitters.push_back({node.key, settings, node.key_where});
        context_.topologies.push_back(settings.is_cloth() ? settings.topology() : nullptr);
    }

    /// Runs last, because these checks depend on the seed and on the other emitters.
    void check_solver_settings() {
        for (const World::NamedEmitter& emitter : scene_.world.emitters) {
            const std::optional<SolverFault> fault = find_solver_fault(emitter, scene_.world);
            if (!fault) continue;
            const Node& node = *root_.find("emitters")->find(emitter.name);
            const ParseContext own{context_, fmt::format("emitter '{}'", emitter.name)};
            const ParseContext context = fault->block.empty() ? own : own.child(fault->block, any_number);
            const Fields::ParsedMap parsed{fault->block.empty() ? node : *node.find(fault->block), context};
            try_parse(
                [&] { fault->key.empty() ? parsed.fail(fault->message) : parsed.fail(fault->key, fault->message); });
        }
    }

    void check_attribute(const CustomAttribute& attribute, const ParseContext& context) const {
        const ParseContext own = context.child("attributes", any_number);
        if (is_standard_name(attribute.name) || attribute.name == "t" || attribute.name == "dt")
            own.fail(attribute.where, fmt::format("cannot add '{}', which is a name of mote's own", attribute.name));
        for (const World::NamedEmitter& other : scene_.world.emitters) {
            const CustomAttribute* const same = other.settings.attributes.find(attribute.name);
            if (same != nullptr && same->width() != attribute.width())
                own.fail(attribute.where, fmt::format("makes '{}' a {}, but emitter '{}' does not", attribute.name,
                                                      attribute.width() == 1 ? "number" : "vector", other.name));
        }
    }

    void read_force(const Node& node, const ParseContext& context) {
        EmitterFilter filter;
        RegionSettings region_settings;
        std::shared_ptr<const Force> force =
            read_typed(force_types(), node, context, node.key, filter, region_settings);
        if (!filter.emitters.is_all() && std::ranges::count(filter.emitters.chosen, true) == 0)
            warn(node.find("emitters")->where,
                 fmt::format("{} acts on no emitter; leave 'emitters' out for all", context.owner));
        if (const auto& region = region_settings.region)
            scene_.guides.push_back({region->shape(), Trajectory(region->transform()), region_green});
        scene_.world.forces.push_back({node.key, std::move(force), region_settings.region, filter.emitters});
    }

    template <class Physical>
    void read_collider(const Node& node, const ParseContext& context) {
        const auto [physical, appearance, filter] = Codec<ColliderSpec<Physical>>::read(node, context);
        const CollisionBody body = physical.body();
        const ShapePtr shape = physical.outline();
        scene_.world.collider_entries.push_back({shape ? std::optional(node.key) : std::nullopt, body,
                                                 physical.is_container(), physical.surface, filter.emitters});
        scene_.guides.push_back({shape, body.trajectory, collider_blue});
        if (appearance.material && appearance.material->emission == Color::grey(0)) warn_if_unlit(node, context);
        if (!appearance.is_visible()) return;
        const AnimatedShape*& same_mesh = shape_by_mesh_[body.meshes()];
        const auto animated_shape = std::make_shared<AnimatedShape>(body, same_mesh);
        same_mesh = animated_shape.get();
        scene_.render_setup.collider_instances.push_back(
            {animated_shape, appearance.material,
             static_cast<std::uint32_t>(scene_.world.collider_entries.size() - 1)});
    }

    void read_light(const Node& node, const ParseContext& context) {
        scene_.render_setup.lights.push_back(read_typed(light_types(), node, context, node.key));
    }

    void read_look(const Node& node, const ParseContext& context) {
        EmitterFilter filter;
        std::shared_ptr<const Look> look = read_typed(look_types(), node, context, node.key, filter);
        if (look->needs_light()) warn_if_unlit(node, context);
        scene_.render_setup.looks.push_back({node.key, std::move(look), filter.emitters});
    }

    void read_output(const Node& node, const ParseContext& context) {
        OutputDestination destination;
        std::shared_ptr<Output> output = read_typed(output_types(), node, context, node.key, destination);
        const Fields::ParsedMap parsed{node, context};
        try_parse([&] { check_path(destination.path, *output, parsed); });
        try_parse([&] {
            output->bind({parsed, destination.path, destination.filter.emitters, scene_.world, scene_.render_setup});
        });
        try_parse([&] { check_index_path(destination.path, *output, parsed); });
        if (const std::string path = destination.path.text();
            path.starts_with("~/") || path.find('$') != std::string::npos)
            warn(node.find("path")->where,
                 fmt::format("'path' in {} is taken literally: mote does not expand ~ or variables", context.owner));
        if (const auto path = std::filesystem::path(destination.path.text()).lexically_normal();
            path.has_parent_path() && *path.begin() == preview_folder)
            warn(node.find("path")->where,
                 fmt::format("'path' in {} lies in {}/, which is for --preview, and which 'mote diff' passes over",
                             context.owner, preview_folder));
        if (output->layers() && root_.find("camera") == nullptr)
            parsed.fail("is an image, but the scene has no 'camera'");
        scene_.outputs.push_back({node.key, std::move(output), destination.path, destination.filter.emitters,
                                  node.key_where, digest_of_settings(node)});
    }

    void check_path(const FramePath& path, const Output& output, const Fields::ParsedMap& parsed) const {
        const FrameRange frames = context_.clock.frames;
        const std::vector<std::string_view> extensions = output.extensions();
        if (std::ranges::find(extensions, path.extension()) == extensions.end())
            parsed.fail("path", "must end in " + join_words(extensions));
        if (output.is_single_file() && path.has_frame_number())
            parsed.fail("path", "is one file for all frames, so it cannot hold a frame number");
        if (!output.is_single_file() && !path.has_frame_number() && frames.last > frames.first) {
            parsed.fail(
                "path",
                fmt::format(
                    "needs #### for the frame number, as in \"name.####{}\"; each frame would overwrite the last",
                    path.extension()));
        }
        const std::filesystem::path first = path.at(frames.first);
        if (std::ranges::find(first, metadata_folder) != first.end())
            parsed.fail("path", fmt::format("cannot be in {}, which is mote's own", metadata_folder));
        for (const Scene::NamedOutput& other : scene_.outputs) {
            if (paths_clash(path, other.path, frames))
                parsed.fail("path", fmt::format("is also the path of output '{}'", other.name));
        }
    }

    void check_index_path(const FramePath& path, const Output& output, const Fields::ParsedMap& parsed) const {
        const auto files_of = [&](const FramePath& frames, const Output& owner) {
            return std::array{owner.index_path(frames).value_or("").lexically_normal(),
                              std::filesystem::path(frames.at(context_.clock.frames.first)).lexically_normal()};
        };
        const auto [index, frame] = files_of(path, output);
        for (const Scene::NamedOutput& other : scene_.outputs) {
            const auto [other_index, other_frame] = files_of(other.path, *other.output);
            if (index == other_frame || frame == other_index || (!index.empty() && index == other_index))
                parsed.fail("path", fmt::format("shares the name of a USD stage with output '{}'", other.name));
        }
    }

    void warn_if_unlit(const Node& node, const ParseContext& context) {
        if (root_.find("lights") == nullptr)
            warn(node.key_where, context.owner + " will be black, because the scene has no 'lights'");
    }

    void warn_if_no_outputs() {
        if (scene_.outputs.empty()) warn({root_.where.source}, "the scene has no 'outputs', so nothing is written");
    }

    void warn(const SourceLocation& where, const std::string& message) { context_.diagnostics.warn(where, message); }

    const Node& root_;
    SceneContext context_;
    Fields top_level_;
    Scene scene_;
    std::map<const MeshSequence*, const AnimatedShape*> shape_by_mesh_;
};

}  // namespace

Scene load_scene(const std::filesystem::path& path, std::span<const std::string> overrides) {
    Diagnostics diagnostics;
    std::vector<std::filesystem::path> files;
    const Node root = load_scene_tree(path, overrides, files, diagnostics);
    refuse_newer_version(root);
    Scene scene = SceneReader(root, diagnostics).read();
    diagnostics.throw_if_any();
    warn_of_unused_settings(root, scene, diagnostics);
    scene.warnings = diagnostics.warnings();
    scene.provenance.scene_files = std::move(files);
    return scene;
}

}  // namespace mote
