// Reads the points of an ObjectSelection.

#include <algorithm>

#include "core/particles/attributes.hpp"
#include "core/runtime/text.hpp"
#include "io/points/interpolation.hpp"
#include "io/scenes/object_selection.hpp"

namespace mote {
namespace {

/// Velocities are differences over this many seconds on each side.
constexpr double half_difference = 1e-3;

/// Replaces a column, or adds it, with the floats that `value_of(row)` gives.
template <class ValueOf>
void set_column(PointTable& table, std::string_view name, bool is_standard, ValueOf value_of) {
    using Value = decltype(value_of(std::size_t{0}));
    constexpr std::size_t width = std::is_same_v<Value, double> ? 1 : (std::is_same_v<Value, Vec3> ? 3 : 4);
    const std::span<float> values = table.allocate<float>(width);
    for (std::size_t row = 0; row < table.count; ++row) {
        const auto numbers = std::bit_cast<std::array<double, width>>(value_of(row));
        for (std::size_t i = 0; i < width; ++i) values[row * width + i] = static_cast<float>(numbers[i] + 0.0);
    }
    const auto old = std::ranges::find_if(table.columns,
                                          [&](const Column& column) {
                                              return column.name == name && column.is_standard == is_standard;
                                          }) -
                     table.columns.begin();
    table.add(name, StridedView::of(values.data(), width), width).is_standard = is_standard;
    if (old + 1 == std::ssize(table.columns)) return;
    table.columns[old] = std::move(table.columns.back());
    table.columns.pop_back();
}

PointTable sorted_by_id(PointTable table) {
    const auto rows = rows_by_id(table);
    return rows ? gather_rows(table, *rows) : std::move(table);
}

PointTable local_points(const SceneFile& file, std::size_t object, double seconds) {
    const SampleTimes times = file.point_times(object);
    const SampleTimes::Bracket bracket = times.around(seconds);
    if (bracket.fraction == 0 || file.objects[object].kind == ObjectKind::mesh)
        return file.points(object, bracket.nearest());
    const PointTable earlier = sorted_by_id(file.points(object, bracket.before));
    const PointTable later = sorted_by_id(file.points(object, bracket.after));
    if (earlier.count != later.count && (earlier.find("id") == nullptr || later.find("id") == nullptr))
        return bracket.fraction < 0.5 ? earlier : later;
    return interpolate_points(earlier, later, bracket.fraction,
                              times.time_of(bracket.after) - times.time_of(bracket.before));
}

/// Takes points from their object's coordinates to the scene's. `earlier` and `later` give the object's own velocity.
void place_points(PointTable& table, const Affine& now, const Affine& earlier, const Affine& later) {
    if (now == Affine{} && earlier == later) return;
    const PointTable local = table;
    const Column* const position = local.find("position");
    const Column* const velocity = local.find("velocity");
    set_column(table, "position", true, [&](std::size_t row) { return now.of_point(position->vector_at(row)); });
    if (velocity != nullptr || earlier != later) {
        set_column(table, "velocity", true, [&](std::size_t row) {
            const Vec3 carried =
                (later.of_point(position->vector_at(row)) - earlier.of_point(position->vector_at(row))) /
                (2 * half_difference);
            return velocity != nullptr ? carried + now.of_vector(velocity->vector_at(row)) : carried;
        });
    }
    const double scale = (length(now.x) + length(now.y) + length(now.z)) / 3;
    if (const Column* const radius = local.find("radius"))
        set_column(table, "radius", true, [&](std::size_t row) { return radius->components[0].at(row) * scale; });
    if (const Column* const normal = local.find("normal"))
        set_column(table, "normal", true,
                   [&](std::size_t row) { return normalized(now.of_normal(normal->vector_at(row))); });
    const Quaternion turn = now.rotation();
    if (const Column* const orient = local.find_custom(orient_column, 4))
        set_column(table, orient_column, false, [&](std::size_t row) {
            return turn * Quaternion{orient->vector_at(row), orient->components[3].at(row)};
        });
    if (const Column* const spin = local.find_angular_velocity())
        set_column(table, angular_velocity_column, false,
                   [&](std::size_t row) { return turn.rotate(spin->vector_at(row)); });
}

PointTable scene_points(const SceneFile& file, std::size_t object, double seconds) {
    PointTable table = local_points(file, object, seconds);
    const auto transform = [&](double time) { return file.to_scene() * file.transform(object, time); };
    const SceneObject& own = file.objects[object];
    const bool has_velocities = table.find("velocity") != nullptr;
    place_points(table, transform(seconds), transform(seconds - half_difference), transform(seconds + half_difference));
    if (own.kind != ObjectKind::mesh) return table;

    // A mesh's vertices may also follow a skin or a morph.
    const auto vertices = [&](double time) {
        std::vector<Vec3> found = file.vertices(object, time, seconds);
        if (found.size() != table.count)
            throw Error("has {} vertices at {:g} s, where it had {}", found.size(), time, table.count);
        for (Vec3& vertex : found) vertex = file.to_scene().of_point(vertex);
        return found;
    };
    const std::vector<Vec3> now = vertices(seconds);
    set_column(table, "position", true, [&](std::size_t row) { return now[row]; });
    if (has_velocities || !own.motion.varies()) return table;
    const double from = std::clamp(seconds - half_difference, own.motion.first, own.motion.last);
    const double to = std::clamp(seconds + half_difference, own.motion.first, own.motion.last);
    const std::vector<Vec3> earlier = vertices(from);
    const std::vector<Vec3> later = vertices(to);
    set_column(table, "velocity", true,
               [&](std::size_t row) { return to > from ? (later[row] - earlier[row]) / (to - from) : Vec3{}; });
    return table;
}

template <class T>
void add_joined_column(const Column& model, std::span<const PointTable> parts, PointTable& all) {
    const std::optional<Attribute> standard = model.is_standard ? attribute_named(model.name) : std::nullopt;
    std::vector<StridedView> components;
    for (std::size_t component = 0; component < model.width(); ++component) {
        std::span<T> rest = all.allocate<T>();
        components.push_back(StridedView::of(rest.data()));
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const PointTable& part = parts[index];
            const std::span<T> values = rest.first(part.count);
            rest = rest.subspan(part.count);
            const Column* const own =
                model.is_standard ? part.find(model.name) : part.find_custom(model.name, model.width());
            std::ranges::fill(values, static_cast<T>(standard ? default_of(*standard) : 0));
            if (own != nullptr) own->components[component].load(0, values);
            // Each object numbers its points by itself, so their ids are interleaved.
            for (std::size_t row = 0;
                 std::is_integral_v<T> && model.is_standard && model.name == "id" && row < values.size(); ++row)
                values[row] = static_cast<T>(
                    (own != nullptr ? static_cast<std::size_t>(static_cast<std::int64_t>(values[row])) : row) *
                        parts.size() +
                    index);
        }
    }
    all.add(model.name, std::move(components)).is_standard = model.is_standard;
}

/// Joins a column in a type that holds the values of every part.
void join_column(const Column& model, std::span<const PointTable> parts, PointTable& all) {
    bool has_fractions = false;
    bool fits_float = true;
    for (const PointTable& part : parts) {
        const auto own = std::ranges::find(part.columns, model.name, &Column::name);
        if (own == part.columns.end()) continue;
        if (own->strings || own->width() != model.width()) {
            all.warnings.push_back(
                fmt::format("the objects hold different kinds of {}, so only those like the first keep their values",
                            in_quotes(model.name)));
            continue;
        }
        has_fractions = has_fractions || !is_integer(own->components[0].type);
        fits_float = fits_float && (model.is_standard || own->components[0].type == ScalarType::float32);
    }
    if (!has_fractions) return add_joined_column<std::int64_t>(model, parts, all);
    fits_float ? add_joined_column<float>(model, parts, all) : add_joined_column<double>(model, parts, all);
}

PointTable joined(std::span<const PointTable> parts) {
    PointTable all;
    for (const PointTable& part : parts) all.count += part.count;
    if (all.count > PointTable::max_points) throw Error("has more than {} points", PointTable::max_points);
    for (const PointTable& part : parts) {
        for (const Column& column : part.columns) {
            if (std::ranges::count(all.columns, column.name, &Column::name) > 0) continue;
            if (column.strings) {
                all.skipped.push_back("the text attribute " + in_quotes(column.name));
            } else {
                join_column(column, parts, all);
            }
        }
        std::ranges::copy(part.skipped, std::back_inserter(all.skipped));
        std::ranges::copy(part.warnings, std::back_inserter(all.warnings));
    }
    return all;
}

}  // namespace

PointTable points_at(const ObjectSelection& points, double seconds) {
    const SceneFile& file = points.file();
    std::vector<PointTable> parts(points.objects().size());
    points.for_each_shown(seconds, [&](std::size_t object) {
        parts[std::ranges::lower_bound(points.objects(), object) - points.objects().begin()] =
            scene_points(file, object, seconds);
    });
    PointTable table = parts.size() == 1 ? std::move(parts[0]) : joined(parts);
    if (table.find("position") == nullptr) table.add("position", StridedView{}, 3).is_standard = true;
    table.format = file.format;
    if (file.fps) table.set_fps(*file.fps);
    if (!points.times().is_empty()) table.set_frame(seconds * table.fps.value_or(FrameRate{}).per_second());
    std::ranges::copy(points.skipped(), std::back_inserter(table.skipped));
    return table;
}

}  // namespace mote
