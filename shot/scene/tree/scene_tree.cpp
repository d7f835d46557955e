#include "shot/scene/tree/scene_tree.hpp"

#include <algorithm>
#include <array>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/yaml/yaml.hpp"
#include "shot/scene/gallery.hpp"
#include "shot/scene/scene_settings.hpp"
#include "shot/scene/tree/effect_settings.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// The sections that follow a scene's placement, and those of which only the sizes do.
constexpr auto placed_sections = std::to_array<std::string_view>(
    {"emitters", "gases", "forces", "colliders", "lights", "looks", "effects", "extends"});
constexpr auto scaled_sections = std::to_array<std::string_view>({"outputs", "mpm"});
/// The sections that an effect leaves to the shot. Its `time` only says what its own frame numbers and preroll mean.
constexpr auto shot_sections = std::to_array<std::string_view>({"camera", "render", "outputs", "planes"});

void set_scope(Node& node, const std::shared_ptr<const EffectScope>& scope) {
    node.scope = scope;
    for (Node& child : node.children) set_scope(child, scope);
}

/// The scopes that one scene file's values get, by their section.
struct SectionScopes {
    std::shared_ptr<const EffectScope> whole{};       ///< For `placed_sections`.
    std::shared_ptr<const EffectScope> scale_only{};  ///< For `scaled_sections`.

    void assign(Node& value, std::string_view section) const {
        const auto is_in = [&](const auto& sections) { return std::ranges::count(sections, section) > 0; };
        set_scope(value, is_in(placed_sections) ? whole : (is_in(scaled_sections) ? scale_only : nullptr));
    }
};

/// A scene file, and the changes to make to it once it is merged over what it extends.
struct SceneRequest {
    fs::path path;
    std::span<const Override> removals, changes;
    std::vector<fs::path> chain{};           ///< The files that extend it.
    std::optional<std::string_view> text{};  ///< If set, this stands for the file's content.
};

/// A newer scene would only give misleading complaints about unknown keys.
void refuse_newer_version(const Node& root) {
    const Node* const version = root.find("version");
    if (version != nullptr && parse_number(version->text).value_or(0) > scene_version) {
        throw SceneError(version->where, fmt::format("the scene is of version {}, but this mote reads up to version {}",
                                                     version->text, scene_version));
    }
}

Node parse_scene_file(const SceneRequest& request, Diagnostics& diagnostics) {
    const fs::path& path = request.path;
    const std::optional<std::string_view> built_in = request.text ? request.text : built_in_bytes(path);
    const auto source = std::make_shared<const SourceFile>(
        SourceFile{path.string(), path.parent_path(), true,
                   decode_text(built_in ? std::string(*built_in) : read_file(path), path.string())});
    Node root = parse_yaml(source->text, source, diagnostics);
    if (root.is_empty_or_null() || (root.is_map() && root.children.empty()))
        throw Error("{}: the scene is empty", source->name);
    if (!root.is_map())
        throw SceneError(root.where, fmt::format("a scene must be a map of settings, not {}", root.describe()));
    return root;
}

/// `subject` is the setting that names the scene.
void require_scene_file(const EffectSettings& settings, std::string_view subject) {
    std::error_code ignored;
    if (built_in_bytes(settings.path) || fs::is_regular_file(settings.path, ignored)) return;
    const std::string name = settings.path.stem().string();
    const bool is_in_gallery = std::ranges::count(gallery_scenes(), name, &GalleryScene::name) > 0;
    throw SceneError(
        settings.where,
        fmt::format("{} names {}, which is no file{}", subject, settings.path.string(),
                    is_in_gallery
                        ? fmt::format("; 'mote init {0}' writes {0}.yaml, and 'preset: {0}' needs no file", name)
                        : ""));
}

bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code ignored;
    return a == b || fs::equivalent(a, b, ignored);
}

/// Suns and environments belong to a scene's surroundings, so they are neither placed nor brought by an effect.
bool is_surrounding_light(const Node& light) {
    const Node* const type = light.find("type");
    const auto types = light_types();
    const auto found =
        std::ranges::find(types, lower_case(type != nullptr ? type->text : light.key), &TypeEntry<Light>::name);
    return found != types.end() && !found->make()->has_position();
}

/// Removes what an effect does not bring. Throws if `changes` would have changed any of that.
void keep_brought_sections(Node& root, const SetPaths& changes) {
    std::vector<std::string> left_out(shot_sections.begin(), shot_sections.end());
    for (const std::string& section : left_out) remove_key(root, section);
    remove_key(root, "time");
    left_out.emplace_back("time.substeps");
    if (Node* const lights = root.find("lights")) {
        for (const Node& light : lights->children) {
            if (is_surrounding_light(light)) left_out.push_back("lights." + light.key);
        }
        std::erase_if(lights->children, is_surrounding_light);
    }
    for (const Override& change : changes) {
        for (const std::string& path : left_out) {
            if ((change.path + ".").starts_with(path + "."))
                throw SceneError(change.where,
                                 fmt::format("an effect does not bring its '{}'; set the shot's own", path));
        }
    }
}

void warn_if_late(const Node& entry, const EffectSettings& settings, const Clock& own, const Clock& shot,
                  Diagnostics& diagnostics) {
    const Node* const delay = entry.find("delay");
    const double end = shot.simulation_end();
    if (delay != nullptr && end > 0 && settings.placement.delay - own.preroll > end)
        diagnostics.warn(
            delay->where,
            fmt::format(
                "effect '{}' begins after {:g} seconds, but the shot lasts {:.3g}; write a count of frames as 12f",
                entry.key, settings.placement.delay, end));
}

Digest digest_of_clock(const Clock& clock) {
    return digest_of(
        fmt::format("{} {} {} {}", clock.fps.per_second(), clock.frames.first, clock.frames.last, clock.preroll));
}

/// Reads a scene file with all that it extends.
class ExtendsResolver {
public:
    /// `clock` is that of the merged scene. Without one nothing is placed, which is enough to find that clock.
    ExtendsResolver(Diagnostics& diagnostics, std::vector<fs::path>& files, std::optional<Clock> clock)
        : diagnostics_(diagnostics), files_(files), clock_(std::move(clock)) {}

    /// Returns the merged scene's clock. Reading the scene reports any fault.
    static Clock find_clock(const SceneRequest& request) {
        Diagnostics ignored_diagnostics;
        std::vector<fs::path> files;
        try {
            return read_clock(ExtendsResolver(ignored_diagnostics, files, std::nullopt).read(request, {}).find("time"),
                              ignored_diagnostics);
        } catch (const Error&) {
            return {};
        }
    }

    Node read(SceneRequest request, const SectionScopes& scopes) {
        Node root = parse_scene_file(request, diagnostics_);
        if (!built_in_bytes(request.path) && std::ranges::count(files_, request.path) == 0)
            files_.push_back(request.path);
        request.chain.push_back(request.path);
        for (Node& section : root.children) scopes.assign(section, section.key);
        const auto apply = [&](std::span<const Override> changes, bool of_extends) {
            for (Override change : changes) {
                scopes.assign(change.value, change.section());
                const bool is_needed = clock_ || of_extends || change.section() == "time";
                if (is_needed && (change.section() == "extends") == of_extends) change.apply(root, diagnostics_);
            }
        };
        apply(request.changes, true);
        if (root.find("extends") != nullptr) root = merge_over_base(std::move(root), scopes, request.chain);
        apply(request.removals, false);
        apply(request.changes, false);
        refuse_newer_version(root);
        return root;
    }

private:
    Node merge_over_base(Node root, const SectionScopes& scopes, const std::vector<fs::path>& chain) {
        const EffectSettings settings = read_extends(*root.find("extends"));
        remove_key(root, "extends");
        require_scene_file(settings, "'extends'");
        if (std::ranges::any_of(chain, [&](const fs::path& other) { return is_same_file(other, settings.path); }))
            throw SceneError(settings.where,
                             fmt::format("'extends' leads in a circle, back to {}", settings.path.string()));
        const SceneRequest request{settings.path, settings.without, settings.set, chain};
        Node base = read(request, settings.is_placed() ? scopes_of_base(settings, request, scopes) : scopes);
        merge_over(base, std::move(root), diagnostics_);
        return base;
    }

    EffectSettings read_extends(Node extends) {
        if (extends.is_scalar()) extends = extends.wrap_in_map("file");
        if (!extends.is_map())
            throw SceneError(extends.where,
                             fmt::format("'extends' must be the path of a scene, not {}", extends.describe()));
        for (const char* key : {"position", "rotation", "scale", "delay"}) {
            if (!clock_) remove_key(extends, key);
        }
        SceneContext context{diagnostics_, clock_.value_or(Clock{})};
        EffectSettings settings;
        if (!try_parse([&] { read_settings(settings, extends, {context, "", "extends"}); }))
            diagnostics_.throw_if_any();
        return settings;
    }

    SectionScopes scopes_of_base(const EffectSettings& settings, const SceneRequest& base,
                                 const SectionScopes& outer) const {
        const auto scope = std::make_shared<EffectScope>();
        scope->placement = settings.placement;
        scope->prefix = outer.whole ? outer.whole->prefix : "";
        scope->clock = outer.whole ? outer.whole->clock : clock_.value_or(Clock{});
        // A delayed scene keeps its own preroll, so that the shot's does not undo the delay.
        if (settings.delay.seconds != 0) scope->clock.preroll = find_clock(base).preroll;
        scope->digest = digest_of_all({settings.digest, digest_of_clock(scope->clock)});
        const auto scale_only = std::make_shared<EffectScope>(*scope);
        scale_only->placement = {.scale = settings.placement.scale};
        return {scope, scale_only};
    }

    Diagnostics& diagnostics_;
    std::vector<fs::path>& files_;
    std::optional<Clock> clock_;
};

class SceneTreeLoader {
public:
    explicit SceneTreeLoader(Diagnostics& diagnostics) : diagnostics_(diagnostics), context_{diagnostics} {}

    SceneTree load(const SceneRequest& request) {
        tree_.clock = context_.clock = ExtendsResolver::find_clock(request);
        Node root = read_scene(request, {}, tree_.clock);
        if (Node* const lights = root.find("lights")) {
            for (Node& light : lights->children) {
                if (is_surrounding_light(light)) set_scope(light, nullptr);
            }
        }
        add_source(std::move(root), 0);
        return std::move(tree_);
    }

private:
    Node read_scene(const SceneRequest& request, const std::shared_ptr<const EffectScope>& scope, const Clock& clock) {
        Node root = ExtendsResolver(diagnostics_, tree_.files, clock).read(request, {scope, scope});
        read_clock(root.find("time"), diagnostics_);  // This time its faults are reported.
        root.scope = scope;
        return root;
    }

    /// Adds a scene, and after it each of its effects.
    void add_source(Node root, std::size_t parent) {
        const std::size_t index = tree_.sources.size();
        const std::optional<Node> effects =
            root.find("effects") != nullptr ? std::optional(*root.find("effects")) : std::nullopt;
        remove_key(root, "effects");
        tree_.sources.push_back({std::move(root), parent});
        if (!effects) return;
        bool valid = true;
        if (!effects->is_map())
            valid = try_parse([&] {
                ParseContext{context_, "", "effects"}.fail_expecting(*effects, "a map from names to settings");
            });
        for (std::size_t i = 0; effects->is_map() && i < effects->children.size(); ++i)
            valid = try_parse([&] { add_effect(effects->children[i], index); }) && valid;
        // What names a missing effect would only give more errors.
        if (!valid) diagnostics_.throw_if_any();
    }

    void add_effect(const Node& entry, std::size_t parent) {
        const std::string name = prefix_of(entry) + entry.key;
        const ParseContext context{context_, fmt::format("effect '{}'", name)};
        check_effect_name(entry, tree_.sources[parent].root, context);
        if (entry.is_scalar()) context.fail_expecting(entry, "a map with a 'file' or a 'preset'");
        const auto settings = Codec<EffectSettings>::read(entry, context);
        require_scene_file(settings, context.owner);
        if (std::ranges::any_of(enclosing_, [&](const SourceLocation& other) {
                return other.line == settings.where.line && other.column == settings.where.column &&
                       is_same_file(other.source->name, settings.where.source->name);
            }))
            throw SceneError(settings.where,
                             fmt::format("effect '{}' holds itself, through {}", entry.key, settings.path.string()));
        if (tree_.sources.size() > SceneTree::max_effects)
            throw SceneError(entry.key_where, fmt::format("{} takes the shot past {} effects, counting those in others",
                                                          context.owner, SceneTree::max_effects));

        const SceneRequest request{settings.path, settings.without, settings.set};
        const Clock clock = ExtendsResolver::find_clock(request);
        const auto scope = std::make_shared<const EffectScope>(EffectScope{
            settings.placement, name + "/", clock, digest_of_all({name, settings.digest, digest_of_clock(clock)})});
        Node root = read_scene(request, scope, clock);
        if (const Node* const planes = root.find("planes")) {
            for (const Node& plane : planes->children)
                tree_.omitted_planes.push_back({scope->prefix + plane.key, scope->prefix});
        }
        keep_brought_sections(root, settings.set);
        warn_if_late(entry, settings, clock, tree_.clock, diagnostics_);
        enclosing_.push_back(settings.where);
        add_source(std::move(root), parent);
        enclosing_.pop_back();
    }

    static void check_effect_name(const Node& entry, const Node& scene, const ParseContext& context) {
        if (entry.key.empty()) context.fail(entry.key_where, "needs a name");
        if (entry.key.find('/') != std::string::npos)
            context.fail(entry.key_where,
                         "needs a name without a '/', which is what joins it to the names of its parts");
        const Node* const emitters = scene.find("emitters");
        if (emitters != nullptr && emitters->find(entry.key) != nullptr)
            context.fail(entry.key_where,
                         "has the name of an emitter, so a list of emitters could mean either; rename one");
    }

    Diagnostics& diagnostics_;
    SceneContext context_;
    SceneTree tree_;
    std::vector<SourceLocation> enclosing_;  // Where each effect that is being loaded names its scene.
};

}  // namespace

SceneTree load_scene_tree(const fs::path& path, std::span<const std::string> overrides, Diagnostics& diagnostics) {
    std::vector<Override> changes;
    for (const std::string& assignment : overrides) changes.push_back(Override::of_flag(assignment, diagnostics));
    return SceneTreeLoader(diagnostics).load({path, {}, changes});
}

SceneTree parse_scene_tree(std::string_view text, Diagnostics& diagnostics) {
    return SceneTreeLoader(diagnostics).load({"scene", {}, {}, {}, text});
}

}  // namespace mote
