#include "io/alembic/alembic_writer.hpp"

#include <numeric>

#include "core/runtime/buffer.hpp"
#include "core/runtime/byte_order.hpp"
#include "core/runtime/parallel.hpp"
#include "io/alembic/alembic_schemas.hpp"
#include "io/meshes/mesh_writer.hpp"
#include "io/points/writers.hpp"

namespace mote {

/// One property's values for a frame, as columns of a table.
struct AlembicWriter::Array {
    std::string parent;
    AlembicProperty property;
    StoredColumn stored;
    bool is_doubled = false;
};

namespace {

constexpr FormatCapabilities alembic_capabilities{
    .format = "Alembic", .naming = NamingScheme::houdini, .supports_text = false};
/// A sample's key is made from those of such chunks. A streamed table's windows hold a whole number of them.
constexpr std::size_t rows_per_key = std::size_t{1} << 14U;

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

void AlembicWriter::add_arrays(const AttributeTable& table, std::span<const Array> arrays) {
    std::vector<AlembicTracks::Sample> samples(arrays.size());
    std::vector<std::vector<Digest>> digests(arrays.size(),
                                             std::vector<Digest>(chunk_count(table.count, rows_per_key)));
    std::vector<RowPacker> packers;
    for (std::size_t i = 0; i < arrays.size() && table.count > 0; ++i) {
        samples[i].size = table.count * packers.emplace_back(std::span(&arrays[i].stored, 1), false).row_bytes();
        samples[i].data = out_.reserve_data(alembic_key_size + samples[i].size);
    }
    table.for_each_window({}, [&](const AttributeTable::Window& window) {
        parallel_chunks(window.rows, rows_per_key, [&](std::size_t begin, std::size_t end) {
            Buffer<float> words;
            for (std::size_t i = 0; i < arrays.size(); ++i) {
                const std::size_t row_bytes = packers[i].row_bytes();
                words.resize((end - begin) * row_bytes / sizeof(float));
                char* const bytes = reinterpret_cast<char*>(words.data());
                packers[i].pack(window.offset + begin, window.offset + end, bytes);
                for (std::size_t k = 0; arrays[i].is_doubled && k < words.size(); ++k) words[k] *= 2;
                const std::string_view chunk(bytes, words.size() * sizeof(float));
                digests[i][(window.first + begin) / rows_per_key] = digest_of(chunk);
                out_.fill(samples[i].data, alembic_key_size + (window.first + begin) * row_bytes, chunk);
            }
        });
    });
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (table.count > 0) {
            digests[i].push_back(arrays[i].property.metadata);
            samples[i].key = alembic_key_of(digest_of_all(digests[i]));
            out_.fill(samples[i].data, 0, samples[i].key);
        }
        // An empty frame may not know the types of its attributes.
        if (table.count > 0 || !tracks_.has(arrays[i].parent, arrays[i].property.name))
            tracks_.track(arrays[i].parent, arrays[i].property).samples.push_back(samples[i]);
    }
}

void AlembicWriter::add_vertices(const PointTable& table, const WarningHandler& warn) {
    add_bounds(bounds_of(table));
    const std::string_view scope = is_mesh_ ? "vtx" : "var";
    std::vector<Array> arrays;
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
    tracks_.begin_frame(frame);
    add_vertices(table, warn);
    // The schema requires ids.
    if (table.find("id") == nullptr) {
        AttributeTable rows;
        rows.count = table.count;
        const std::span<std::int32_t> ids = rows.allocate<std::int32_t>();
        std::iota(ids.begin(), ids.end(), 0);
        const Column& column = rows.add("id", StridedView::of(ids.data()), 1);
        add_arrays(rows, std::array{Array{"",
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
    tracks_.begin_frame(frame);
    add_vertices(vertex_table(mesh), warn);
    const FaceTables faces(mesh, true);
    const auto add = [&](const AttributeTable& table, std::string_view name) {
        const Column& column = table.columns[0];
        const StoredColumn stored{"", column.components[0].type, column.components, &column};
        add_arrays(table, std::array{Array{"",
                                           name == "uv" ? geom_param(name, stored, "fvr", "vector")
                                                        : array_property(name, AlembicPod::int32, 1),
                                           stored}});
    };
    add(faces.indices, ".faceIndices");
    add(faces.counts, ".faceCounts");
    if (!mesh.uvs.empty()) add(faces.uvs, "uv");
}

void AlembicWriter::copy_sample(const AlembicArchive& archive, const std::string& parent,
                                const AlembicProperty& property) {
    const ByteSource& source = archive.ogawa().source();
    const ByteSource::Extent extent = archive.sample(property, 0);
    AlembicTracks::Track& track = tracks_.track(parent, property);
    if (extent.size == 0) return track.samples.push_back({});
    AlembicTracks::Sample sample{ogawa_data_flag, source.text({extent.offset, alembic_key_size}),
                                 extent.size - alembic_key_size};
    if (property.pod == AlembicPod::string)
        return tracks_.add(track, source.text({extent.offset + alembic_key_size, sample.size}));
    if (!track.samples.empty() && track.samples.back().key == sample.key)
        return track.samples.push_back(track.samples.back());
    sample.data = out_.copy_data(*source.file(), extent);
    track.samples.push_back(sample);
}

void AlembicWriter::copy_frame(const std::filesystem::path& file, int frame) {
    const AlembicArchive archive{ByteSource(file)};
    const AlembicObject shape = archive.children(archive.children(archive.top()).at(0)).at(0);
    const AlembicProperties outer = archive.properties(shape);
    const AlembicProperties geometry = archive.properties(find_property(outer, ".geom"));
    is_mesh_ = find_property(geometry, ".faceCounts") != nullptr;
    tracks_.begin_frame(frame);
    for (const AlembicProperty& property : geometry) {
        if (property.kind != AlembicProperty::Kind::compound) copy_sample(archive, "", property);
        for (const AlembicProperty& inner : archive.properties(&property)) copy_sample(archive, property.name, inner);
    }
}

void AlembicWriter::finish(const FrameRate& fps) {
    tracks_.finish(is_mesh_ ? "mesh" : "particles", is_mesh_ ? "AbcGeom_PolyMesh_v1" : "AbcGeom_Points_v1", fps);
}

void write_alembic(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    AlembicWriter writer(file);
    writer.add_points(table, table.frame.value_or(1), warn);
    writer.finish(table.fps.value_or(FrameRate{}));
}

}  // namespace mote
