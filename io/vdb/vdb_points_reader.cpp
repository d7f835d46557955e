#include <fmt/core.h>
#include <openvdb/points/AttributeArrayString.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/runtime/parallel.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/vdb/vdb_file.hpp"
#include "io/vdb/vdb_points.hpp"

namespace mote {
namespace {

class PointGridReader {
public:
    explicit PointGridReader(const points::PointDataGrid& grid) : grid_(grid) {
        for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
            leaves_.push_back(leaf.getLeaf());
            firsts_.push_back(table_.count);
            if (leaf->pointCount() > 0) leaf->validateOffsets();
            table_.count += leaf->pointCount();
        }
        if (table_.count > PointTable::max_points) throw Error("has too many points");
    }

    PointTable read() {
        table_.format = "VDB points";
        table_.has_order = false;
        read_metadata();
        read_positions();
        if (leaves_.empty()) {
            read_empty_attributes();
        } else {
            const Descriptor& descriptor = leaves_[0]->attributeSet().descriptor();
            std::map<std::size_t, std::string> in_order;
            for (const auto& [name, place] : descriptor.map()) in_order[place] = name;
            for (const auto& [place, name] : in_order) {
                if (name != "P" && !name.starts_with("__group")) read_attribute(name);
            }
            if (!descriptor.groupMap().empty()) table_.skipped.emplace_back("its groups");
        }
        adopt_standard_names(table_, NamingScheme::houdini);
        const auto rows = rows_by_id(table_);
        return rows ? gather_rows(table_, *rows) : std::move(table_);
    }

private:
    /// OpenVDB does not check that an array has a value for each point of its leaf.
    const points::AttributeArray& array_of(std::size_t leaf, const std::string& name) const {
        const points::AttributeArray& array = leaves_[leaf]->constAttributeArray(name);
        if (!array.hasConstantStride() || array.size() < leaves_[leaf]->getLastValue())
            throw Error("has damaged points: attribute {} lacks values", in_quotes(name));
        return array;
    }

    void read_metadata() {
        if (const auto fps = grid_.getMetadata<openvdb::DoubleMetadata>("fps")) table_.set_fps(fps->value());
        if (const auto frame = grid_.getMetadata<openvdb::Int32Metadata>("frame")) table_.set_frame(frame->value());
        while (const auto name =
                   grid_.getMetadata<openvdb::StringMetadata>(fmt::format("emitter_{}", table_.emitter_names.size())))
            table_.emitter_names.push_back(name->value());
    }

    void read_empty_attributes() {
        const auto list = grid_.getMetadata<openvdb::StringMetadata>(empty_attributes_key);
        for (std::string_view rest = list ? list->value() : std::string_view(); !rest.empty();) {
            std::string_view line = take_line(rest);
            const std::string_view name = take_word(line);
            const std::optional<ScalarType> type = scalar_named(take_word(line));
            const auto width = static_cast<std::size_t>(std::clamp(parse_number(line).value_or(0), 0.0, 1e6));
            Column& column = table_.add(name, {nullptr, 0, type.value_or(ScalarType::int32)}, width);
            if (!type) column.strings.emplace();
        }
    }

    void read_positions() {
        const std::span<float> positions = table_.allocate<float>(3);
        parallel_for(leaves_.size(), [&](std::size_t index) {
            const PointLeaf& leaf = *leaves_[index];
            const points::AttributeHandle<openvdb::Vec3f> offsets(array_of(index, "P"));
            for (auto point = leaf.beginIndexAll(); point; ++point) {
                const openvdb::Vec3d world =
                    grid_.indexToWorld(point.getCoord().asVec3d() + openvdb::Vec3d(offsets.get(*point)));
                for (int axis = 0; axis < 3; ++axis)
                    positions[3 * (firsts_[index] + *point) + axis] = static_cast<float>(world[axis]);
            }
        });
        table_.add("P", StridedView::of(positions.data(), 3), 3);
    }

    void read_attribute(const std::string& name) {
        const points::AttributeArray& array = leaves_[0]->constAttributeArray(name);
        if (!array.hasConstantStride()) return table_.skipped.push_back("the array attribute " + in_quotes(name));
        if (points::isString(array)) return read_strings(name);
        if (!read_as_any<float, double, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, openvdb::Vec3f,
                         openvdb::Vec3d, openvdb::Vec3i, openvdb::math::Quats, openvdb::math::Quatd,
                         openvdb::math::Mat3s, openvdb::math::Mat3d, openvdb::Mat4s, openvdb::Mat4d>(name))
            table_.skipped.push_back(fmt::format("the {} attribute {}", array.valueType(), in_quotes(name)));
    }

    template <class... Values>
    bool read_as_any(const std::string& name) {
        return (read_as<Values>(name) || ...);
    }

    template <class Value>
    bool read_as(const std::string& name) {
        const points::AttributeArray& model = leaves_[0]->constAttributeArray(name);
        if (!model.hasValueType<Value>()) return false;
        const std::size_t width = model.stride() * VdbValueTraits<Value>::width;
        const auto values = table_.allocate<typename VdbValueTraits<Value>::Part>(width);
        parallel_for(leaves_.size(), [&](std::size_t index) {
            const points::AttributeHandle<Value> handle(array_of(index, name));
            if (handle.stride() != model.stride()) throw Error("attribute {} varies in size", in_quotes(name));
            auto* out = values.data() + firsts_[index] * width;
            for (openvdb::Index i = 0, count = leaves_[index]->getLastValue(); i < count; ++i) {
                for (openvdb::Index item = 0; item < handle.stride(); ++item) {
                    const Value value = handle.get(i, item);
                    for (std::size_t part = 0; part < VdbValueTraits<Value>::width; ++part)
                        *out++ = VdbValueTraits<Value>::get(value, part);
                }
            }
        });
        table_.add(name, StridedView::of(values.data(), width), width);
        return true;
    }

    /// Reads a string attribute. A value n refers to the descriptor's metadata "string:n−1", and 0 is empty text.
    void read_strings(const std::string& name) {
        read_as<openvdb::Index>(name);
        const openvdb::MetaMap& string_metadata = leaves_[0]->attributeSet().descriptor().getMetadata();
        std::vector<std::string>& strings = table_.columns.back().strings.emplace(1);
        for (auto entry = string_metadata.beginMeta(); entry != string_metadata.endMeta(); ++entry) {
            const double place =
                entry->first.starts_with("string:") ? parse_number(entry->first.substr(7)).value_or(-1) : -1;
            if (place < 0) continue;
            // Strings that a program has removed leave gaps in the numbers.
            if (place > 1e6 + static_cast<double>(string_metadata.metaCount()))
                throw Error("has damaged points: a string has the number {}", place);
            strings.resize(max(strings.size(), static_cast<std::size_t>(place) + 2));
            strings[static_cast<std::size_t>(place) + 1] = entry->second->str();
        }
    }

    const points::PointDataGrid& grid_;
    std::vector<const PointLeaf*> leaves_;
    std::vector<std::size_t> firsts_;
    PointTable table_;
};

}  // namespace

std::optional<PointTable> points_of(const openvdb::GridBase& grid) {
    const auto* const with_points = dynamic_cast<const points::PointDataGrid*>(&grid);
    if (with_points == nullptr) return std::nullopt;
    try {
        return PointGridReader(*with_points).read();
    } catch (const openvdb::Exception& error) {
        throw Error("has damaged points: {}", error.what());
    }
}

}  // namespace mote
