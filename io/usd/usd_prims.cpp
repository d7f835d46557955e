#include "io/usd/usd_prims.hpp"

#include <algorithm>
#include <ranges>

#include "core/runtime/text.hpp"
#include "io/scenes/scene_file.hpp"

namespace mote {
namespace {

constexpr std::string_view inverting_prefix = "!invert!";
constexpr std::string_view resetting_op = "!resetXformStack!";

std::string_view attribute_of_op(std::string_view op) {
    return op.substr(op.starts_with(inverting_prefix) ? inverting_prefix.size() : 0);
}

void interpolate_numbers(std::string_view type, std::span<double> values, std::span<const double> later,
                         double fraction) {
    if (type.starts_with("quat")) {
        for (std::size_t i = 0; i < values.size() / 4; ++i) {
            const Quaternion turn = slerp(usd_quaternion(values, i), usd_quaternion(later, i), fraction);
            std::ranges::copy(std::array{turn.scalar, turn.vector.x, turn.vector.y, turn.vector.z}, &values[4 * i]);
        }
    } else if (type == "matrix4d" && values.size() == 16) {
        const auto [x, y, z, origin] =
            interpolate_transforms(Affine::of_matrix(values), Affine::of_matrix(later), fraction);
        std::ranges::copy(std::to_array<double>(
                              {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, origin.x, origin.y, origin.z, 1}),
                          values.begin());
    } else {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = lerp(values[i], later[i], fraction);
    }
}

}  // namespace

const UsdNode* UsdNode::owner_of(std::string_view name) const {
    const UsdNode* node = this;
    while (node != nullptr && node->find(name) == nullptr) node = node->parent;
    return node;
}

UsdPrims::UsdPrims(UsdaLayer layer) : layer_(std::move(layer)) {
    const UsdaMetadata& metadata = layer_.root().metadata;
    codes_per_second_ = layer_.number_in(metadata, "timeCodesPerSecond")
                            .value_or(layer_.number_in(metadata, "framesPerSecond").value_or(24));
    if (!(codes_per_second_ > 1e-6 && codes_per_second_ < 1e12))
        throw Error("has a rate of {} time codes a second", codes_per_second_);
    add_children(layer_.root(), nullptr, 0);
}

const UsdaPrim* UsdPrims::prim_at(std::string_view path) const {
    const UsdaPrim* prim = &layer_.root();
    for (const std::filesystem::path& part : std::filesystem::path(path).relative_path()) {
        const auto found = std::ranges::find(prim->children, part.string(), &UsdaPrim::name);
        if (found == prim->children.end()) return nullptr;
        prim = &*found;
    }
    return prim;
}

// Flattening leaves one kind of reference: from an instance to its prototype, in the same layer.
void UsdPrims::add_children(const UsdaPrim& prim, UsdNode* parent, int depth) {
    if (depth > SceneFile::max_depth)
        throw Error("has a prim that refers to itself, or prims nested more than {} deep", SceneFile::max_depth);
    for (const UsdaPrim& child : prim.children) {
        if (layer_.number_in(child.metadata, "active") == 0.0) continue;
        if (nodes_.size() >= SceneFile::max_objects) throw Error("has more than {} prims", SceneFile::max_objects);
        UsdNode& node =
            nodes_.emplace_back(UsdNode{&child, parent, (parent != nullptr ? parent->path : "") + "/" + child.name});
        by_path_.emplace(node.path, &node);
        node.transform_ops = strings(child.find("xformOpOrder"));
        if (parent != nullptr) {
            parent->children.push_back(&node);
            node.prototype_path = parent->prototype_path;
            node.instance_path = parent->instance_path;
        }
        const UsdaPrim* content = &child;
        if (const std::string target = layer_.string_in(child.metadata, "references"); !target.empty()) {
            content = prim_at(target);
            if (content == nullptr)
                throw Error("{} refers to {}, which is not there", in_quotes(node.path), in_quotes(target));
            node.prototype_path = target;
            node.instance_path = node.path;
        }
        add_children(*content, &node, depth + 1);
    }
}

SampleTimes UsdPrims::times(const UsdaProperty* property) const {
    if (property == nullptr) return {};
    return {property->samples.size(),
            [this, property](std::size_t i) { return property->samples[i].first / codes_per_second_; }};
}

bool UsdPrims::is_same(const UsdaValue* a, const UsdaValue* b) const {
    if (a == b || a == nullptr || b == nullptr) return a == b;
    return a->text.size == b->text.size && layer_.source().text(a->text) == layer_.source().text(b->text);
}

TimeRange UsdPrims::motion(const UsdaProperty* property) const {
    const auto differs = [&](const auto& sample) { return !is_same(&sample.second, &property->samples[0].second); };
    return property != nullptr && std::ranges::any_of(property->samples, differs) ? times(property).motion()
                                                                                  : TimeRange{};
}

const UsdaValue* UsdPrims::value(const UsdaProperty* property, double seconds) const {
    if (property == nullptr) return nullptr;
    if (!property->samples.empty()) return &property->samples[times(property).around(seconds).before].second;
    if (property->has_spline)
        throw Error("{} is animated by a spline, which mote does not read; bake it to time samples",
                    in_quotes(property->name));
    return property->value ? &*property->value : nullptr;
}

std::vector<double> UsdPrims::parsed(const UsdaProperty& property, const UsdaValue& value) const {
    if (property.samples.size() > 1) return layer_.numbers<double>(value);
    const std::scoped_lock lock(mutex_);
    const auto known = constants_.find(&value);
    return (known != constants_.end() ? known : constants_.emplace(&value, layer_.numbers<double>(value)).first)
        ->second;
}

std::vector<double> UsdPrims::numbers(const UsdaProperty* property, double seconds) const {
    const UsdaValue* const held = value(property, seconds);
    if (held == nullptr) return {};
    std::vector<double> values = parsed(*property, *held);
    const SampleTimes::Bracket bracket = times(property).around(seconds);
    if (bracket.fraction == 0 || property->type.starts_with("int")) return values;
    const std::vector<double> later = parsed(*property, property->samples[bracket.after].second);
    if (later.size() == values.size()) interpolate_numbers(property->type, values, later, bracket.fraction);
    return values;
}

double UsdPrims::number(const UsdNode& node, std::string_view name, double seconds, double otherwise) const {
    const std::vector<double> values = numbers(node.find(name), seconds);
    return values.empty() ? otherwise : values[0];
}

std::vector<std::int64_t> UsdPrims::wide_integers(const UsdaProperty* property, double seconds) const {
    const UsdaValue* const held = value(property, seconds);
    return held != nullptr ? layer_.numbers<std::int64_t>(*held) : std::vector<std::int64_t>();
}

std::vector<std::int32_t> UsdPrims::integers(const UsdaProperty* property, double seconds) const {
    const std::vector<std::int64_t> wide = wide_integers(property, seconds);
    std::vector<std::int32_t> values(wide.size());
    StridedView::of(wide.data()).load<std::int32_t>(0, values);
    return values;
}

std::vector<std::string> UsdPrims::strings(const UsdaProperty* property, double seconds) const {
    const UsdaValue* const held = value(property, seconds);
    return held != nullptr ? layer_.strings(*held) : std::vector<std::string>();
}

std::string UsdPrims::token(const UsdNode& node, std::string_view name, double seconds) const {
    const std::vector<std::string> found = strings(node.find(name), seconds);
    return found.empty() ? "" : found[0];
}

std::vector<const UsdNode*> UsdPrims::targets(const UsdNode& node, std::string_view name) const {
    std::vector<const UsdNode*> found;
    for (std::string path : strings(node.find(name))) {
        if (!node.prototype_path.empty() && (path + "/").starts_with(node.prototype_path + "/"))
            path.replace(0, node.prototype_path.size(), node.instance_path);
        const auto target = by_path_.find((std::filesystem::path(node.path) / path).lexically_normal().string());
        if (target == by_path_.end()) throw Error("{} names {}, which is not there", in_quotes(name), in_quotes(path));
        found.push_back(target->second);
    }
    return found;
}

Affine UsdPrims::transform_op(const UsdNode& node, std::string_view name, double seconds) const {
    const std::vector<double> values = numbers(node.find(name), seconds);
    if (values.empty()) return {};
    std::string_view kind = name.substr(name.find(':') + 1);
    kind = kind.substr(0, kind.find(':'));
    // The letters that end a kind name its axes, in the order in which they apply.
    const std::string_view axes = kind.substr(min(kind.find_first_of("XYZ"), kind.size()));
    kind.remove_suffix(axes.size());
    if (kind == "transform" && values.size() == 16) return Affine::of_matrix(values);
    if (kind == "orient" && values.size() == 4) return Affine::of_parts({}, usd_quaternion(values));
    if (values.size() == (axes.size() == 1 ? 1 : 3) && axes.find_first_not_of("XYZ") == std::string_view::npos) {
        Vec3 amounts = values.size() == 3 ? vector_in(values) : Vec3::all(kind == "scale" ? 1 : 0);
        if (values.size() == 1) amounts[axes[0] - 'X'] = values[0];
        if (kind == "translate") return Affine::of_parts(amounts);
        if (kind == "scale") return Affine::of_parts({}, {}, amounts);
        Affine turn;
        for (const char letter : axes) turn = Affine::about_axis(letter - 'X', amounts[letter - 'X']) * turn;
        if (kind == "rotate") return turn;
    }
    throw Error("{} of {} is no transform that USD defines", in_quotes(name), in_quotes(node.path));
}

Affine UsdPrims::world_transform(const UsdNode* node, double seconds) const {
    Affine all;
    for (; node != nullptr; node = node->parent) {
        for (const std::string& op : std::views::reverse(node->transform_ops)) {
            if (op == resetting_op) return all;
            const Affine step = transform_op(*node, attribute_of_op(op), seconds);
            all = (op.starts_with(inverting_prefix) ? step.inverse() : step) * all;
        }
    }
    return all;
}

TimeRange UsdPrims::transform_motion(const UsdNode& node) const {
    TimeRange all;
    for (const std::string& op : node.transform_ops) all.add(motion(node.find(attribute_of_op(op))));
    return all;
}

}  // namespace mote
