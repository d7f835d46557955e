#include <fmt/core.h>
#include <openvdb/points/AttributeArrayString.h>

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "io/points/writers.hpp"
#include "io/vdb/vdb_file.hpp"
#include "io/vdb/vdb_points.hpp"

namespace mote {
namespace {

/// Returns a power of two, so that a position splits into a voxel and an offset without rounding. Points that fill
/// their bounds get about eight to a voxel.
double point_voxel_size(const PointTable& table) {
    const Bounds bounds = bounds_of(table);
    if (bounds.is_empty()) return 1;
    double across = 1;
    while (8 * across * across * across < static_cast<double>(table.count)) ++across;
    const double farthest = max_component(max(abs(bounds.low), abs(bounds.high)));
    // OpenVDB refuses a transform whose determinant is next to 0.
    const double wanted = std::max({max_component(bounds.size()) / across, farthest * 0x1p-24, 0x1p-13});
    return std::ldexp(1.0, std::ilogb(wanted));
}

class PointGridWriter {
public:
    PointGridWriter(const PointTable& table, const WarningHandler& warn)
        : table_(table),
          stored_columns_(stored_columns_for(table, {.format = "VDB", .naming = NamingScheme::houdini}, warn)),
          voxel_size_(point_voxel_size(table)),
          descriptor_(Descriptor::create(points::TypedAttributeArray<openvdb::Vec3f>::attributeType())) {}

    openvdb::GridBase::Ptr make() {
        const auto grid = points::PointDataGrid::create();
        grid->setName("points");
        grid->setTransform(openvdb::math::Transform::createLinearTransform(voxel_size_));
        if (table_.fps) grid->insertMeta("fps", openvdb::DoubleMetadata(table_.fps->per_second()));
        if (table_.frame) grid->insertMeta("frame", openvdb::Int32Metadata(*table_.frame));
        for (std::size_t i = 0; i < table_.emitter_names.size(); ++i)
            grid->insertMeta(fmt::format("emitter_{}", i), openvdb::StringMetadata(table_.emitter_names[i]));

        if (table_.count == 0) {
            std::string list;
            for (const StoredColumn& stored : std::span(stored_columns_).subspan(1))
                list += fmt::format("{} {} {}\n", stored.name, stored.column->strings ? "text" : name_of(stored.type),
                                    stored.components.size());
            grid->insertMeta(empty_attributes_key, openvdb::StringMetadata(list));
            return grid;
        }
        sort_into_leaves(grid->tree());
        for (const StoredColumn& stored : std::span(stored_columns_).subspan(1)) add_attribute(stored);
        return grid;
    }

private:
    struct Bucket {
        PointLeaf* leaf;
        std::vector<std::uint32_t> rows{};
    };

    openvdb::Vec3d index_position(std::size_t row) const {
        const auto along = [&](int axis) { return stored_columns_[0].components[axis].at<float>(row) / voxel_size_; };
        return {along(0), along(1), along(2)};
    }

    void sort_into_leaves(points::PointDataTree& tree) {
        std::vector<openvdb::Coord> voxels(table_.count);
        parallel_chunks(table_.count, 4096, [&](std::size_t begin, std::size_t end) {
            for (std::size_t row = begin; row < end; ++row) voxels[row] = openvdb::Coord::round(index_position(row));
        });
        std::unordered_map<openvdb::Coord, std::size_t> places;
        for (std::uint32_t row = 0; row < table_.count; ++row) {
            const auto [place, is_new] = places.try_emplace(voxels[row] & ~7, buckets_.size());
            if (is_new) buckets_.push_back({tree.touchLeaf(voxels[row])});
            buckets_[place->second].rows.push_back(row);
        }

        parallel_for(buckets_.size(), [&](std::size_t index) {
            auto& [leaf, rows] = buckets_[index];
            const auto voxel_of = [&](std::uint32_t row) { return PointLeaf::coordToOffset(voxels[row]); };
            std::ranges::stable_sort(rows, {}, voxel_of);
            leaf->initializeAttributes(descriptor_, static_cast<openvdb::Index>(rows.size()));
            std::vector<PointLeaf::ValueType> ends(PointLeaf::SIZE, 0);
            for (const std::uint32_t row : rows) ends[voxel_of(row)] = ends[voxel_of(row)] + 1U;
            for (std::size_t i = 1; i < ends.size(); ++i) ends[i] = ends[i] + openvdb::Index{ends[i - 1]};
            leaf->setOffsets(ends);
            points::AttributeWriteHandle<openvdb::Vec3f> offsets(leaf->attributeArray("P"));
            for (openvdb::Index i = 0; i < rows.size(); ++i)
                offsets.set(i, openvdb::Vec3f(index_position(rows[i]) - voxels[rows[i]].asVec3d()));
        });
    }

    void add_attribute(const StoredColumn& stored) {
        if (stored.column->strings) {
            std::vector<openvdb::Index> places;
            points::StringMetaInserter string_metadata(descriptor_->getMetadata());
            for (const std::string& word : *stored.column->strings)
                places.push_back(word.empty() ? 0 : string_metadata.insert(word));
            return add<openvdb::Index, std::int64_t, points::StringCodec<false>>(
                stored, [&](const std::int64_t* place) {
                    return static_cast<std::size_t>(*place) < places.size() ? places[*place] : 0;
                });
        }
        if (stored.type == ScalarType::int64)
            return add<std::int64_t>(stored, [](const std::int64_t* value) { return *value; });
        if (stored.type == ScalarType::int32) return add_numbers<std::int32_t>(stored);
        stored.type == ScalarType::float32 ? add_numbers<float>(stored) : add_numbers<double>(stored);
    }

    template <class Part>
    void add_numbers(const StoredColumn& stored) {
        using Vector = openvdb::math::Vec3<Part>;
        if (stored.components.size() != 3) return add<Part>(stored, [](const Part* value) { return *value; });
        add<Vector>(stored, [](const Part* parts) { return Vector(parts[0], parts[1], parts[2]); });
    }

    template <class Value, class Part = typename VdbValueTraits<Value>::Part, class Codec = points::NullCodec,
              class Make>
    void add(const StoredColumn& stored, Make make_value) {
        const Descriptor::Ptr before = descriptor_;
        descriptor_ = before->duplicateAppend(stored.name, points::TypedAttributeArray<Value, Codec>::attributeType());
        const std::size_t place = descriptor_->find(stored.name);
        const auto stride = static_cast<openvdb::Index>(stored.components.size() / VdbValueTraits<Value>::width);
        parallel_for(buckets_.size(), [&](std::size_t index) {
            const auto& [leaf, rows] = buckets_[index];
            leaf->appendAttribute(*before, descriptor_, place, stride);
            points::AttributeWriteHandle<Value, Codec> handle(leaf->attributeArray(place));
            std::vector<Part> columns(stored.components.size() * rows.size());
            for (std::size_t i = 0; i < stored.components.size(); ++i)
                stored.components[i].gather<Part>(rows, std::span(columns).subspan(i * rows.size(), rows.size()));
            std::array<Part, VdbValueTraits<Value>::width> parts{};
            for (openvdb::Index i = 0; i < rows.size(); ++i) {
                for (openvdb::Index item = 0; item < stride; ++item) {
                    for (std::size_t part = 0; part < parts.size(); ++part)
                        parts[part] = columns[(item * parts.size() + part) * rows.size() + i];
                    handle.set(i, item, make_value(parts.data()));
                }
            }
        });
    }

    const PointTable& table_;
    std::vector<StoredColumn> stored_columns_;
    double voxel_size_;
    Descriptor::Ptr descriptor_;
    std::vector<Bucket> buckets_;
};

}  // namespace

void write_vdb_points(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    initialize_openvdb();
    write_grids({PointGridWriter(table, warn).make()}, file);
}

}  // namespace mote
