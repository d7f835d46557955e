#include "io/alembic/alembic_writer.hpp"

#include <numeric>

#include "core/runtime/byte_order.hpp"
#include "io/alembic/alembic_schemas.hpp"
#include "io/meshes/mesh_writer.hpp"
#include "io/points/writers.hpp"

namespace mote {

namespace {

constexpr FormatCapabilities alembic_capabilities{
    .format = "Alembic", .naming = NamingScheme::houdini, .supports_text = false};

AlembicProperty array_property(std::string_view name, AlembicPod pod, std::size_t extent, std::string metadata = "") {
    return {std::string(name), std::move(metadata), AlembicProperty::Kind::array, pod,
            static_cast<std::uint32_t>(extent)};
}

/// Describes an attribute as AbcGeom's geometry parameters are. Only a vector or a colour is one element of several
/// numbers.
AlembicProperty geom_param(std::string_view name, const StoredColumn& stored, std::string_view scope,
                           std::string_view meaning) {
    const bool is_wide = size_of(stored.type) == 8;
    const AlembicPod pod = is_integer(stored.type) ? (is_wide ? AlembicPod::int64 : AlembicPod::int32)
                                                   : (is_wide ? AlembicPod::float64 : AlembicPod::float32);
    const std::size_t width = stored.components.size();
    const std::size_t extent = meaning.empty() ? 1 : width;
    return array_property(
        name, pod, extent,
        fmt::format("arrayExtent={};geoScope={};{}isGeomParam=true;podExtent={};podName={}_t", width / extent, scope,
                    meaning.empty() ? "" : fmt::format("interpretation={};", meaning), extent, name_of(stored.type)));
}

}  // namespace

void AlembicWriter::add_bounds(const Bounds& bounds) {
    constexpr double largest = std::numeric_limits<double>::max();
    std::string values;
    append_little_endian(values, bounds.is_empty() ? Bounds{Vec3::all(largest), Vec3::all(-largest)} : bounds);
    tracks_.add(
        tracks_.track("", {".selfBnds", "interpretation=box", AlembicProperty::Kind::scalar, AlembicPod::float64, 6}),
        values);
}

void AlembicWriter::begin_frame(int frame) {
    tracks_.begin_frame(frame);
    store_->begin_frame();
}

// An empty frame may not know the types of its attributes, so it leaves a known track alone.
AlembicTracks::Track* AlembicWriter::track_for(const std::string& parent, const AlembicProperty& property,
                                               bool is_empty) {
    return is_empty && tracks_.has(parent, property.name) ? nullptr : &tracks_.track(parent, property);
}

void AlembicWriter::add_arrays(const AttributeTable& table, std::span<const AlembicArray> arrays) {
    std::vector<AlembicTracks::Sample> samples = store_->add(table, arrays);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        AlembicTracks::Sample& sample = samples[i];
        if (!arrays_name_.empty() && table.count > 0) {
            std::string bytes = sample.key;
            append_little_endian(bytes,
                                 AlembicPart::Reference{sample.data, sample.size,
                                                        sample.size / table.count * AlembicArrayStore::rows_per_chunk});
            sample.data = out_.add_data(bytes);
        }
        if (auto* const track = track_for(arrays[i].parent, arrays[i].property, table.count == 0))
            track->samples.push_back(sample);
    }
}

void AlembicWriter::add_vertices(const PointTable& table, const WarningHandler& warn) {
    add_bounds(bounds_of(table));
    const std::string_view scope = is_mesh_ ? "vtx" : "var";
    std::vector<AlembicArray> arrays;
    for (StoredColumn stored : stored_columns_for(table, alembic_capabilities, warn)) {
        const auto is = [&](std::string_view name) {
            return stored.column->is_standard && stored.column->name == name;
        };
        if (is("position")) {
            arrays.push_back(
                {"",
                 array_property("P", AlembicPod::float32, 3, fmt::format("geoScope={};interpretation=point", scope)),
                 stored});
        } else if (is("velocity")) {
            arrays.push_back(
                {"", array_property(".velocities", AlembicPod::float32, 3, "interpretation=vector"), stored});
        } else if (is("id")) {
            stored.type = ScalarType::int64;
            arrays.push_back({"", array_property(".pointIds", AlembicPod::uint64, 1, "geoScope=var"), stored});
        } else if (is("radius")) {
            arrays.push_back({"", geom_param(".widths", stored, scope, ""), stored, true});
        } else {
            const bool is_vector = stored.components.size() == 3 && !is_integer(stored.type);
            const std::string_view meaning =
                is("color") ? "rgb" : (is("normal") ? "normal" : (is_vector ? "vector" : ""));
            arrays.push_back({is("normal") && is_mesh_ ? "" : ".arbGeomParams",
                              geom_param(stored.name, stored, scope, meaning), stored});
        }
    }
    add_arrays(table, arrays);
}

void AlembicWriter::add_points(const PointTable& table, int frame, const WarningHandler& warn) {
    begin_frame(frame);
    add_vertices(table, warn);
    // The schema requires ids.
    if (table.find("id") == nullptr) {
        AttributeTable rows;
        rows.count = table.count;
        const std::span<std::int32_t> ids = rows.allocate<std::int32_t>();
        std::iota(ids.begin(), ids.end(), 0);
        const Column& column = rows.add("id", StridedView::of(ids.data()), 1);
        add_arrays(rows,
                   std::array{AlembicArray{"",
                                           array_property(".pointIds", AlembicPod::uint64, 1,
                                                          fmt::format("geoScope=var;{}=1", alembic_placeholder_tag)),
                                           {"id", ScalarType::int64, column.components, &column}}});
    }
    std::string names;
    for (const std::string& name : table.emitter_names) names += name.substr(0, name.find('\0')) + '\0';
    if (!names.empty())
        tracks_.add(tracks_.track(".userProperties", array_property(alembic_emitter_names, AlembicPod::string, 1)),
                    names);
}

void AlembicWriter::add_mesh(const ShadedMesh& mesh, int frame, const WarningHandler& warn) {
    is_mesh_ = true;
    begin_frame(frame);
    add_vertices(vertex_table(mesh), warn);
    const FaceTables faces(mesh, true);
    const auto add = [&](const AttributeTable& table, std::string_view name) {
        const Column& column = table.columns[0];
        const StoredColumn stored{"", column.components[0].type, column.components, &column};
        add_arrays(table, std::array{AlembicArray{"",
                                                  name == "uv" ? geom_param(name, stored, "fvr", "vector")
                                                               : array_property(name, AlembicPod::int32, 1),
                                                  stored}});
    };
    add(faces.indices, ".faceIndices");
    add(faces.counts, ".faceCounts");
    if (!mesh.uvs.empty()) add(faces.uvs, "uv");
}

// The arrays come first, in the order of their writing, since that is how they reach a file that adopts them.
void AlembicWriter::add_part(const AlembicPart& part, int frame, const Place& place) {
    is_mesh_ = part.is_mesh();
    tracks_.begin_frame(frame);
    std::map<std::pair<bool, std::uint64_t>, std::pair<const AlembicPart::Entry*, AlembicTracks::Track*>> in_order;
    for (const AlembicPart::Entry& entry : part.entries()) {
        AlembicTracks::Track* const track = track_for(entry.parent, entry.property, entry.key.empty());
        if (!entry.key.empty()) in_order[{entry.array.size == 0, entry.position}] = {&entry, track};
    }
    for (const auto& [order, sample] : in_order) {
        const auto [entry, track] = sample;
        if (entry->array.size == 0) {
            tracks_.add(*track, entry->values);
        } else if (!track->samples.empty() && track->samples.back().key == entry->key) {
            track->samples.push_back(track->samples.back());
        } else {
            track->samples.push_back({place(entry->array), entry->key, entry->array.size});
        }
    }
}

void AlembicWriter::copy_frame(const AlembicPart& part, int frame) {
    const ByteSource source = part.open_arrays();
    add_part(part, frame, [&](const AlembicPart::Reference& array) {
        return out_.copy_data(*source.file(), {ogawa_offset_of(array.data), alembic_key_size + array.size});
    });
}

void AlembicWriter::adopt_frame(const AlembicPart& part, int frame) {
    add_part(part, frame, std::mem_fn(&AlembicPart::Reference::data));
}

void AlembicWriter::finish(const FrameRate& fps) {
    tracks_.finish(is_mesh_ ? "mesh" : "particles", is_mesh_ ? "AbcGeom_PolyMesh_v1" : "AbcGeom_Points_v1", fps,
                   arrays_name_.empty() ? "" : fmt::format(";{}={}", AlembicPart::arrays_tag, arrays_name_));
}

void write_alembic(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    AlembicWriter writer(file);
    writer.add_points(table, table.frame.value_or(1), warn);
    writer.finish(table.fps.value_or(FrameRate{}));
}

}  // namespace mote
