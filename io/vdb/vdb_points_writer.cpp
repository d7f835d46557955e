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

/// A grid of a table's points. A VDB file holds one attribute of all the leaves after another, so this reads each
/// from the table only while it is being written. The table may be streamed, and must outlive the grid.
class TablePointGrid : public points::PointDataGrid {
public:
    TablePointGrid(const PointTable& table, const WarningHandler& warn)
        : table_(table),
          stored_columns_(stored_columns_for(table, {.format = "VDB", .naming = NamingScheme::houdini}, warn)),
          voxel_size_(point_voxel_size(table)),
          descriptor_(Descriptor::create(points::TypedAttributeArray<openvdb::Vec3f>::attributeType())) {
        setName("points");
        setTransform(openvdb::math::Transform::createLinearTransform(voxel_size_));
        if (table_.fps) insertMeta("fps", openvdb::DoubleMetadata(table_.fps->per_second()));
        if (table_.frame) insertMeta("frame", openvdb::Int32Metadata(*table_.frame));
        for (std::size_t i = 0; i < table_.emitter_names.size(); ++i)
            insertMeta(fmt::format("emitter_{}", i), openvdb::StringMetadata(table_.emitter_names[i]));

        if (table_.count == 0) {
            std::string list;
            for (const StoredColumn& stored : std::span(stored_columns_).subspan(1))
                list += fmt::format("{} {} {}\n", stored.name, stored.column->strings ? "text" : name_of(stored.type),
                                    stored.components.size());
            insertMeta(empty_attributes_key, openvdb::StringMetadata(list));
            return;
        }
        sort_into_leaves();
        add_loader<openvdb::Vec3f, float, points::NullCodec>(stored_columns_[0], [this](const float* position) {
            const openvdb::Vec3d place = openvdb::Vec3d(position) / voxel_size_;
            return openvdb::Vec3f(place - openvdb::Coord::round(place).asVec3d());
        });
        for (const StoredColumn& stored : std::span(stored_columns_).subspan(1)) add_attribute(stored);
    }

    /// Takes the passes of `PointDataLeafNode::writeBuffers`: the voxels' sizes, the attributes' descriptions, the
    /// compressed sizes of each attribute, the voxels, the values of each attribute, and a last one that flushes.
    void writeBuffers(std::ostream& stream) const override {
        if (leaves_.empty()) return points::PointDataGrid::writeBuffers(stream);
        const auto passes = static_cast<std::uint16_t>(leaves_[0]->buffers());
        stream.write(reinterpret_cast<const char*>(&passes), sizeof passes);
        const std::size_t attributes = loaders_.size();
        for (std::uint32_t pass = 0; pass < passes; ++pass) {
            openvdb::io::getStreamMetadataPtr(stream)->setPass(std::uint32_t{passes} << 16U | pass);
            const std::size_t attribute = (pass + attributes - 1) % (attributes + 1);
            const bool needs_values = pass >= 2 && attribute < attributes;
            if (needs_values) loaders_[attribute]();
            for (PointLeaf* const leaf : leaves_) {
                // A description gives the length that the array has at that moment.
                for (std::size_t i = 0; pass == 1 && i < attributes; ++i) leaf->attributeArray(i).expand(false);
                leaf->writeBuffers(stream, false);
                for (std::size_t i = 0; pass == 1 && i < attributes; ++i) leaf->attributeArray(i).collapse();
                if (needs_values) leaf->attributeArray(attribute).collapse();
            }
        }
    }

private:
    /// Where a row of the table goes.
    struct PointPlace {
        std::uint32_t leaf, index;
    };

    /// A counting sort by voxel, which keeps the rows of one voxel in order.
    void sort_into_leaves() {
        places_.resize(table_.count);
        std::unordered_map<openvdb::Coord, std::uint32_t> numbers;
        std::vector<std::array<openvdb::Index, PointLeaf::SIZE>> cursors;
        table_.for_each_window({.only_column = "position"}, [&](const PointTable::Window& window) {
            for (std::size_t row = 0; row < window.rows; ++row) {
                const auto along = [&](int axis) {
                    return stored_columns_[0].components[axis].at<float>(row) / voxel_size_;
                };
                const auto voxel = openvdb::Coord::round(openvdb::Vec3d(along(0), along(1), along(2)));
                const auto [number, is_new] = numbers.try_emplace(voxel & ~7, by_number_.size());
                if (is_new) {
                    by_number_.push_back(tree().touchLeaf(voxel));
                    cursors.emplace_back();
                }
                places_[window.first + row] = {number->second, PointLeaf::coordToOffset(voxel)};
                ++cursors[number->second][PointLeaf::coordToOffset(voxel)];
            }
        });
        for (std::size_t i = 0; i < by_number_.size(); ++i) {
            std::vector<PointLeaf::ValueType> ends;
            openvdb::Index total = 0;
            for (openvdb::Index& cursor : cursors[i]) {
                const openvdb::Index in_voxel = std::exchange(cursor, total);
                ends.emplace_back(total += in_voxel);
            }
            by_number_[i]->initializeAttributes(descriptor_, total);
            by_number_[i]->setOffsets(ends);
        }
        for (PointPlace& place : places_) place.index = cursors[place.leaf][place.index]++;
        tree().getNodes(leaves_);
    }

    void add_attribute(const StoredColumn& stored) {
        if (stored.column->strings) {
            std::vector<openvdb::Index> places;
            points::StringMetaInserter string_metadata(descriptor_->getMetadata());
            for (const std::string& word : *stored.column->strings)
                places.push_back(word.empty() ? 0 : string_metadata.insert(word));
            return add<openvdb::Index, std::int64_t, points::StringCodec<false>>(
                stored, [places](const std::int64_t* place) {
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
        const auto stride = static_cast<openvdb::Index>(stored.components.size() / VdbValueTraits<Value>::width);
        for (PointLeaf* const leaf : leaves_) leaf->appendAttribute(*before, descriptor_, loaders_.size(), stride);
        add_loader<Value, Part, Codec>(stored, make_value);
    }

    template <class Value, class Part, class Codec, class Make>
    void add_loader(const StoredColumn& stored, Make make_value) {
        loaders_.emplace_back([this, &stored, make_value, attribute = loaders_.size()] {
            using Array = points::TypedAttributeArray<Value, Codec>;
            std::vector<Array*> arrays;
            for (PointLeaf* const leaf : by_number_)
                arrays.emplace_back(&Array::cast(leaf->attributeArray(attribute)))->expand(false);
            table_.for_each_window({.only_column = stored.column->name}, [&](const PointTable::Window& window) {
                parallel_chunks(window.rows, 4096, [&](std::size_t begin, std::size_t end) {
                    scatter<Part>(stored, begin, std::span(places_).subspan(window.first + begin, end - begin),
                                  make_value, arrays);
                });
            });
        });
    }

    /// Copies the rows from `first` on to their `places`.
    template <class Part, class Array, class Make>
    static void scatter(const StoredColumn& stored, std::size_t first, std::span<const PointPlace> places,
                        const Make& make_value, const std::vector<Array*>& arrays) {
        constexpr std::size_t width = VdbValueTraits<typename Array::ValueType>::width;
        const std::size_t stride = stored.components.size() / width;
        std::array<std::vector<Part>, width> columns;
        for (std::size_t item = 0; item < stride; ++item) {
            for (std::size_t part = 0; part < width; ++part) {
                columns[part].resize(places.size());
                stored.components[item * width + part].load<Part>(first, columns[part]);
            }
            for (std::size_t i = 0; i < places.size(); ++i) {
                std::array<Part, width> parts{};
                for (std::size_t part = 0; part < width; ++part) parts[part] = columns[part][i];
                arrays[places[i].leaf]->setUnsafe(static_cast<openvdb::Index>(places[i].index * stride + item),
                                                  make_value(parts.data()));
            }
        }
    }

    const PointTable& table_;
    std::vector<StoredColumn> stored_columns_;
    double voxel_size_;
    Descriptor::Ptr descriptor_;
    std::vector<PointPlace> places_;
    std::vector<PointLeaf*> by_number_;           // In the order that `PointPlace::leaf` counts them.
    std::vector<PointLeaf*> leaves_;              // In the order of the tree, and so of the file.
    std::vector<std::function<void()>> loaders_;  // Each fills one attribute's arrays.
};

}  // namespace

void write_vdb_points(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    initialize_openvdb();
    write_grids({std::make_shared<TablePointGrid>(table, warn)}, file);
}

}  // namespace mote
