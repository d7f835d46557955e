#include "shot/scene/effects/placement.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "shot/scene/effects/delay.hpp"
#include "shot/scene/effects/node_edits.hpp"
#include "shot/scene/scene.hpp"
#include "shot/scene/scene_settings.hpp"

namespace mote {
namespace {

using FieldTable = std::vector<FieldDescription>;

/// Times and densities stay, so masses go with volumes.
int power_of_length(std::string_view unit) {
    if (unit == "m" || unit.starts_with("m/s")) return 1;
    if (unit.starts_with("Pa")) return 2;
    if (unit == "kg" || unit == "kg/s" || unit == "N/m" || unit == "N·s/m") return 3;
    if (unit == "N") return 4;
    return unit == "1/m" ? -1 : 0;
}

template <Settings T>
FieldTable table_for() {
    T defaults;
    return describe_settings(defaults);
}

template <class Base>
FieldTable table_for(const std::vector<TypeEntry<Base>>& types, const Node& entry) {
    const auto type = std::ranges::find(types, type_name_of(entry), &TypeEntry<Base>::name);
    return type == types.end() ? FieldTable{} : describe_settings(*type->make());
}

/// The angles that `make_pose` would take to these axes.
Vec3 degrees_of(const Vec3& x_axis, const Vec3& y_axis, const Vec3& z_axis) {
    const double level = std::sqrt(square(x_axis.x) + square(x_axis.y));
    const bool is_locked = level < 1e-9;  // Turns about X and Z are then the same.
    return Vec3{is_locked ? portable::atan2(-z_axis.y, y_axis.y) : portable::atan2(y_axis.z, z_axis.z),
                portable::atan2(-x_axis.z, level), is_locked ? 0 : portable::atan2(x_axis.y, x_axis.x)} *
           (180 / pi);
}

bool is_emitted_by(const Node& node, const Node& emitter) {
    return (node.key == "emit" && node.text == emitter.key) ||
           std::ranges::any_of(node.children, [&](const Node& child) { return is_emitted_by(child, emitter); });
}

class EffectPlacer {
public:
    EffectPlacer(const Placement& placement, Diagnostics& diagnostics)
        : scale_(placement.scale),
          turns_(placement.rotation != Vec3{}),
          pose_(make_pose(placement.position, placement.rotation, {Vec3::all(scale_)})),
          diagnostics_(diagnostics) {}

    void place(Node& scene) const {
        const auto each = [&](std::string_view key, const NodeEdit& place_entry) {
            if (Node* const section = scene.find(key)) std::ranges::for_each(section->children, place_entry);
        };
        each("emitters",
             [&](Node& emitter) { place_emitter(emitter, is_emitted_by(*scene.find("emitters"), emitter)); });
        each("forces", [&](Node& force) { place_force(force); });
        each("colliders", [&](Node& collider) { place_transform(collider, pose_); });
        each("lights", [&](Node& light) { place_light(light); });
        each("looks", [&](Node& look) {
            refuse_file(&look);
            scale_lengths(look, table_for(look_types(), look));
        });
        each("outputs", [&](Node& output) { scale_lengths(output, table_for(output_types(), output)); });
        if (Node* const mpm = scene.find("mpm")) scale_lengths(*mpm, table_for<MpmSettings>());
    }

private:
    /// Points are left to the caller.
    void scale_lengths(Node& entry, const FieldTable& table) const {
        for (const FieldDescription& field : table) {
            const int power = power_of_length(field.unit);
            if (power == 0 || field.name == "position" || field.name == "look_at") continue;
            double factor = power < 0 ? 1 / scale_ : 1;
            for (int i = 0; i < power; ++i) factor *= scale_;
            edit_setting(entry, field.name, field.default_value, multiply_by(factor));
        }
    }

    void refuse_file(const Node* entry) const {
        if (const Node* const file = entry != nullptr ? entry->find("file") : nullptr)
            diagnostics_.add(file->where, "'extends' cannot move or scale what is in this file; extend it unplaced");
    }

    static void move(Node& entry, std::string_view key, const std::string& fallback, const Pose& pose) {
        edit_setting(entry, key, fallback, map_vectors([&](const Vec3& point) { return pose.to_world(point); }));
    }

    void turn(Node& entry, std::string_view key, const std::string& fallback) const {
        edit_setting(entry, key, fallback, map_vectors([&](const Vec3& vector) { return pose_.rotate(vector); }));
    }

    void place_transform(Node& entry, const Pose& pose) const {
        move(entry, "position", "[0, 0, 0]", pose);
        edit_setting(entry, "scale", "1", multiply_by(scale_));
        if (!turns_) return;
        if (const Node* const rotation = entry.find("rotation"); rotation != nullptr && is_keyed_form(*rotation))
            diagnostics_.add(rotation->where,
                             "this is animated, so 'extends' cannot turn it; leave out its 'rotation'");
        edit_setting(entry, "rotation", "[0, 0, 0]", map_vectors([&](const Vec3& degrees) {
                         const Pose own = make_pose({}, degrees, {});
                         return degrees_of(pose.rotate(own.x_axis), pose.rotate(own.y_axis), pose.rotate(own.z_axis));
                     }));
    }

    void place_emitter(Node& emitter, bool is_child) const {
        Pose pose = pose_;
        if (is_child) pose.position = {};  // Its parent has been moved.
        const auto says = [&](const char* key, std::string_view word) {
            return emitter.find(key) != nullptr && lower_case(emitter.find(key)->text) == word;
        };
        if (is_child && pose_.position != Vec3{} &&
            (emits_by_itself(emitter) || says("respawn", "true") || says("space", "local")))
            diagnostics_.add(emitter.key_where,
                             fmt::format("'extends' cannot move emitter '{}', whose position is both "
                                         "relative to parents and in the world; make it two",
                                         emitter.key));
        place_transform(emitter, pose);
        if (const Node* const shape = emitter.find("shape"); shape != nullptr && type_name_of(*shape) == "points")
            refuse_file(shape);
        FieldTable table = table_for<EmitterSettings>();
        if (emitter.find("fill") == nullptr) {
            std::ranges::find(table, "radius", &FieldDescription::name)->default_value =
                fmt::format("{}", EmitterSettings().default_radius());
        }
        if (emitter.find("matter") != nullptr)
            std::erase_if(table, [](const auto& field) { return field.name == "mass"; });
        scale_lengths(emitter, table);
        if (Node* const curves = emitter.find("by_speed")) {
            for (Node& curve : curves->children) {
                for (Node& key : (curve.find("keys") != nullptr ? *curve.find("keys") : curve).children) {
                    if (const auto speed = parse_number(key.key)) key.key = fmt::format("{}", *speed * scale_);
                }
            }
        }
        if (Node* const springs = emitter.find("springs")) {
            edit_setting(*springs, "connect.distance", "", multiply_by(scale_));
            if (Node* const pin = springs->find("pin"); pin != nullptr && pin->is_map()) place_transform(*pin, pose_);
        }
        if (Node* const matter = emitter.find("matter")) {
            expand_short_form(*matter);
            scale_lengths(*matter, table_for(mpm_material_types(), *matter));
        }
    }

    void place_force(Node& force) const {
        refuse_file(&force);
        if (Node* const region = force.find("region")) place_transform(*region, pose_);
        const std::string type = type_name_of(force);
        if (type == "formula")
            return edit_setting(force, "acceleration", "", [&](Node& list) {
                for (Node& formula : list.children) place_formula(formula);
            });

        FieldTable table = table_for(force_types(), force);
        const Node* const falloff = force.find("falloff");
        const bool falls_off = falloff != nullptr && lower_case(falloff->text) == "inverse_square";
        std::erase_if(table, [&](const auto& field) { return field.name == "softening" && !falls_off; });
        scale_lengths(force, table);
        if (falls_off) edit_setting(force, "strength", "", multiply_by(square(scale_)));  // It is that at 1 m.
        for (const FieldDescription& field : table) {
            if (field.name == "position") move(force, field.name, field.default_value, pose_);
            if (field.name == "axis") turn(force, field.name, field.default_value);
            if (field.name == "offset") move(force, field.name, field.default_value, {.position = -pose_.position});
            if (field.name == "level") {
                edit_setting(force, field.name, field.default_value, offset_by(pose_.position.y));
            }
        }
    }

    /// Has it read the place and the velocity that the particle had before.
    void place_formula(Node& formula) const {
        const std::string inner = replace_identifiers(formula.text, [&](const std::string& word) {
            if (word == "vx" || word == "vy" || word == "vz") return fmt::format("({} / {})", word, scale_);
            if (word != "x" && word != "y" && word != "z") return word;
            return fmt::format("(({} - ({})) / {})", word, pose_.position[word[0] - 'x'], scale_);
        });
        formula.text = fmt::format("{} * ({})", scale_, inner);
    }

    void place_light(Node& light) const {
        if (!is_placed_light(light)) return;
        scale_lengths(light, table_for(light_types(), light));
        move(light, "position", "[0, 0, 0]", pose_);
        move(light, "look_at", "", pose_);
        if (type_name_of(light) == "spot" && light.find("look_at") == nullptr) turn(light, "direction", "[0, -1, 0]");
        edit_setting(light, "intensity", "1", multiply_by(square(scale_)));  // It is that at 1 m.
    }

    double scale_;
    bool turns_;
    Pose pose_;
    Diagnostics& diagnostics_;
};

}  // namespace

void Placement::declare(Fields& fields) {
    fields.add("file", file, "The scene to extend.").required();
    fields.add("position", position, "m", any_number, "Where its origin goes.");
    fields.add("rotation", rotation, "degrees", any_number, "Turns it about fixed X, then Y, then Z.");
    fields.add("scale", scale, "", {.low = 1e-4, .high = 1e4}, "Multiplies its lengths, speeds and accelerations.");
    fields.add("delay", delay, "s", {.low = -3600, .high = 3600}, "Makes it happen this much later.");
    fields.add("without", without, "Dotted paths of what not to take from it, such as `camera` or `planes.ground`.");
}

void place_effect(Node& scene, const Placement& placement, Diagnostics& diagnostics) {
    if (placement.position != Vec3{} || placement.rotation != Vec3{} || placement.scale != 1)
        EffectPlacer(placement, diagnostics).place(scene);
    if (placement.delay != 0) delay_effect(scene, placement.delay, diagnostics);
}

}  // namespace mote
