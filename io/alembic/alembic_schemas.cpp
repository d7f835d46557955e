#include "io/alembic/alembic_schemas.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/text.hpp"
#include "io/points/attribute_names.hpp"

namespace mote {
namespace {

/// The kinds of step in a transform, in the order of their codes.
enum class TransformOp { scale, translate, rotate, matrix, rotate_x, rotate_y, rotate_z };

/// A property's numbers in the two samples round a time. They are equally many.
struct Channels {
    std::vector<double> before, after;
    double fraction = 0;

    double at(std::size_t i) const { return fraction > 0 ? lerp(before[i], after[i], fraction) : before[i]; }
    Vec3 vector_at(std::size_t i) const { return {at(i), at(i + 1), at(i + 2)}; }
    void require(std::size_t count) const {
        if (before.size() < count) throw Error("is damaged: a transform or a camera has too few numbers");
    }
};

Channels channels_at(const AlembicArchive& archive, const AlembicProperty* property, double seconds) {
    if (property == nullptr) return {};
    const SampleTimes::Bracket bracket =
        property->is_constant() ? SampleTimes::Bracket{} : archive.times(*property).around(seconds);
    Channels channels{archive.numbers(*property, bracket.before).as(), {}, bracket.fraction};
    channels.after = bracket.fraction > 0 ? archive.numbers(*property, bracket.after).as() : channels.before;
    channels.after.resize(channels.before.size());
    return channels;
}

Quaternion turn_about(std::span<const double> axis_and_degrees) {
    return Quaternion::of_turn(normalized(vector_in(axis_and_degrees)) * (axis_and_degrees[3] * pi / 180));
}

Affine step_of(TransformOp op, const Channels& channels, std::size_t first) {
    const std::span before = std::span(channels.before).subspan(first);
    const std::span after = std::span(channels.after).subspan(first);
    switch (op) {
        case TransformOp::scale: return Affine::of_parts({}, {}, channels.vector_at(first));
        case TransformOp::translate: return Affine::of_parts(channels.vector_at(first));
        case TransformOp::matrix:
            return interpolate_transforms(Affine::of_matrix(before), Affine::of_matrix(after), channels.fraction);
        case TransformOp::rotate:
            return Affine::of_parts(
                {}, vector_in(before) == vector_in(after)
                        ? turn_about(std::array{before[0], before[1], before[2], channels.at(first + 3)})
                        : slerp(turn_about(before), turn_about(after), channels.fraction));
        default:
            return Affine::about_axis(static_cast<int>(op) - static_cast<int>(TransformOp::rotate_x),
                                      channels.at(first));
    }
}

/// An attribute at one time. It is an array, or a compound of values and of indices into them.
struct GeomParam {
    GeomParam(const AlembicArchive& archive, const AlembicProperty& stored, double seconds)
        : scope(stored.tag("geoScope")) {
        const AlembicProperties parts = archive.properties(&stored);
        const AlembicProperty* const own = parts.empty() ? &stored : find_property(parts, ".vals");
        if (own == nullptr || own->kind != AlembicProperty::Kind::array || own->pod == AlembicPod::wide_string) return;
        is_quaternion = own->tag("interpretation") == "quat";
        width = own->extent *
                static_cast<std::size_t>(std::clamp(parse_number(own->tag("arrayExtent")).value_or(1), 1.0, 256.0));
        indices = archive.numbers_at(find_property(parts, ".indices"), seconds).as<std::int32_t>();
        if (own->pod != AlembicPod::string) {
            values = archive.numbers_at(own, seconds);
            return;
        }
        strings = archive.strings(*own, archive.times(*own).around(seconds).nearest());
        const SharedBytes places(strings->size(), sizeof(std::int32_t));
        std::iota(places.as<std::int32_t>().begin(), places.as<std::int32_t>().end(), 0);
        values = {places, StridedView::of(places.as<std::int32_t>().data()), strings->size()};
    }

    std::size_t rows() const { return width == 0 ? 0 : (indices.empty() ? values.size / width : indices.size()); }

    std::string scope;
    bool is_quaternion = false;
    std::size_t width = 0;
    AlembicNumbers values;
    std::vector<std::int32_t> indices;
    std::optional<std::vector<std::string>> strings;
};

/// Adds an attribute that has a value for each point, or one for them all. Returns false for any other.
bool add_param(std::string_view name, GeomParam param, PointTable& table) {
    const bool is_shared = param.rows() == 1 && table.count != 1;
    if (param.width == 0 || param.scope == "fvr" || (param.rows() != table.count && !is_shared)) return false;
    PointTable own;
    own.count = param.values.size / param.width;
    own.retain(param.values.bytes);
    std::vector<StridedView> components;
    // A quaternion is stored with its real part first.
    for (std::size_t i = 0; i < param.width; ++i) {
        const std::size_t place = own.count == 0 ? 0 : (i + (param.is_quaternion ? 1 : 0)) % param.width;
        components.push_back(param.values.view.strided(param.width, place));
    }
    own.add(name, std::move(components));
    if (is_shared || !param.indices.empty()) {
        std::vector<std::uint32_t> rows(param.indices.begin(), param.indices.end());
        if (is_shared) rows.assign(table.count, rows.empty() ? 0 : rows[0]);
        if (std::ranges::any_of(rows, [&](std::uint32_t row) { return row >= own.count; })) return false;
        own.keep_rows(rows);
    }
    table.add(name, own.columns[0].components).strings = std::move(param.strings);
    std::ranges::copy(own.storage, std::back_inserter(table.storage));
    return true;
}

}  // namespace

TimeRange AlembicSchema::motion_of(std::string_view name) const {
    const AlembicProperty* const property = find(name);
    return property != nullptr && !property->is_constant() ? archive.times(*property).motion() : TimeRange{};
}

Affine AlembicSchema::local_transform(double seconds) const {
    const Channels channels = channels_at(archive, find(".vals"), seconds);
    Affine transform;
    if (channels.before.empty()) return transform;
    std::size_t first = 0;
    for (const std::int32_t code : archive.numbers_at(find(".ops"), seconds).as<std::int32_t>()) {
        constexpr auto sizes = std::to_array<std::size_t>({3, 3, 4, 16, 1, 1, 1});
        const std::size_t op = static_cast<std::size_t>(code) >> 4U;
        if (op >= sizes.size()) throw Error("is damaged: a transform has a step of an unknown kind");
        channels.require(first + sizes[op]);
        transform = transform * step_of(static_cast<TransformOp>(op), channels, first);
        first += sizes[op];
    }
    return transform;
}

bool AlembicSchema::inherits_transform(double seconds) const {
    const AlembicNumbers flag = archive.numbers_at(find(".inherits"), seconds);
    return flag.size == 0 || flag.view.at(0) != 0;
}

// The core holds the focal length in millimetres; the aperture's width, its offset, its height and its offset in
// centimetres; and the lens's squeeze. The film back's steps then scale and move a window that is two units wide.
Lens AlembicSchema::lens(double seconds) const {
    constexpr std::size_t focus_distance = 11;
    const Channels core = channels_at(archive, find(".core"), seconds);
    core.require(focus_distance + 1);
    const double squeeze = core.at(5);
    Vec3 centre{};
    double half_width = squeeze;
    const AlembicProperty* const steps = find(".filmBackOps");
    const Channels film = channels_at(archive, find(".filmBackChannels"), seconds);
    std::size_t end = film.before.size();
    std::vector<std::string> kinds =
        steps != nullptr && end > 0 ? archive.strings(*steps, 0) : std::vector<std::string>();
    for (; !kinds.empty(); kinds.pop_back()) {
        const std::size_t size = kinds.back().starts_with('m') ? 9 : 2;
        if (end < size) film.require(film.before.size() + 1);
        end -= size;
        const Vec3 pair{film.at(end), film.at(end + (size == 9 ? 4 : 1)), 0};
        if (kinds.back().starts_with('t')) {
            centre += pair;
            continue;
        }
        centre = centre * pair + (size == 9 ? Vec3{film.at(end + 6), film.at(end + 7), 0} : Vec3{});
        half_width *= pair.x;
    }
    centre += Vec3{core.at(2) * squeeze, core.at(4), 0} * (2 / core.at(1));
    return {core.at(0),
            10 * core.at(1) * half_width,
            0,
            centre.x / (2 * half_width),
            centre.y / (2 * half_width),
            core.at(focus_distance)};
}

SampledVertices AlembicSchema::vertices() const {
    const AlembicProperty* const positions = find("P");
    const auto read = [this](std::string_view name) {
        return [this, name](double seconds) { return vectors_in(archive.numbers_at(find(name), seconds).as()); };
    };
    const auto have_same_faces = [this](double a, double b) {
        return std::ranges::all_of(std::array{".faceIndices", ".faceCounts"}, [&](const char* name) {
            const AlembicProperty* const list = find(name);
            if (list == nullptr || list->is_constant()) return true;
            const auto key_at = [&](double seconds) {
                const ByteSource::Extent extent = archive.sample(*list, archive.times(*list).around(seconds).nearest());
                return archive.ogawa().source().text(
                    {extent.offset, min<std::uint64_t>(extent.size, alembic_key_size)});
            };
            return key_at(a) == key_at(b);
        });
    };
    return {positions != nullptr ? archive.times(*positions) : SampleTimes{}, read("P"), read(".velocities"),
            have_same_faces};
}

Polygons AlembicSchema::faces(double seconds) const {
    const double time = vertices().times.nearest_time(seconds);
    Polygons polygons{archive.numbers_at(find(".faceCounts"), time).as<std::int32_t>(),
                      archive.numbers_at(find(".faceIndices"), time).as<std::int32_t>(),
                      {},
                      true};
    const AlembicProperties extras = archive.properties(find(".arbGeomParams"));
    for (const AlembicProperty* const stored : {find("uv"), find_property(extras, "uv"), find_property(extras, "st")}) {
        if (stored == nullptr || !polygons.uvs.empty()) continue;
        const GeomParam uv(archive, *stored, time);
        // The scope may be missing, and then the number of values tells it.
        const bool is_per_vertex = uv.rows() != polygons.indices.size() || uv.scope == "vtx" || uv.scope == "var";
        polygons.set_uvs(uv.values.as(), uv.width, uv.indices, is_per_vertex);
    }
    return polygons;
}

bool AlembicSchema::changes_topology() const {
    return std::ranges::any_of(std::array{".faceIndices", ".faceCounts", ".pointIds"},
                               [&](const char* name) { return motion_of(name).varies(); });
}

PointTable AlembicSchema::points(std::size_t sample) const {
    PointTable table;
    const AlembicProperty* const positions = find("P");
    const SampleTimes times = vertices().times;
    if (times.count == 0 || positions->extent != 3) {
        table.add("position", StridedView{}, 3).is_standard = true;
        return table;
    }
    const double seconds = times.time_of(sample);
    GeomParam places(archive, *positions, seconds);
    table.count = places.rows();
    if (places.width != 3 || places.strings || table.count > PointTable::max_points)
        throw Error("is damaged: its positions are not a list of points");
    places.scope.clear();
    add_param("P", std::move(places), table);
    const auto add = [&](const AlembicProperty* stored, std::string_view name) {
        if (stored == nullptr || !stored->tag(alembic_placeholder_tag).empty()) return false;
        GeomParam param(archive, *stored, seconds);
        const bool is_empty = param.width > 0 && param.rows() == 0;
        if (add_param(name, std::move(param), table)) return true;
        if (!is_empty) table.skipped.push_back("the attribute " + in_quotes(stored->name));
        return false;
    };
    add(find(".velocities"), "v");
    // Programs whose ids are signed store their bits in these unsigned numbers.
    if (add(find(".pointIds"), "id") && table.columns.back().components[0].type == ScalarType::uint64)
        table.columns.back().components[0].type = ScalarType::int64;
    add(find("N"), "N");
    if (add(find(".widths"), "pscale")) {
        const std::span<float> radii = table.allocate<float>();
        table.columns.back().components[0].load(0, radii);
        for (float& radius : radii) radius /= 2;
        table.columns.back() = {"pscale", {StridedView::of(radii.data())}};
    }
    for (const AlembicProperty& stored : archive.properties(find(".arbGeomParams"))) add(&stored, stored.name);
    const AlembicProperties extras = archive.properties(find(".userProperties"));
    if (const AlembicProperty* const names = find_property(extras, alembic_emitter_names))
        table.emitter_names = archive.strings(*names, 0);
    adopt_standard_names(table, NamingScheme::houdini);
    return table;
}

}  // namespace mote
