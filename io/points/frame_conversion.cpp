#include "io/points/frame_conversion.hpp"

#include "core/runtime/parallel.hpp"
#include "io/points/point_file.hpp"

namespace mote {
namespace {

float within_range(Attribute attribute, float value) {
    if (attribute == Attribute::opacity) return min(max(value, 0.0F), 1.0F);
    return attribute == Attribute::radius || attribute == Attribute::color ? max(value, 0.0F) : value;
}

template <class T>
void load_rows_of(const Column& source, Attribute attribute, std::size_t begin, std::span<T> out) {
    if constexpr (std::is_same_v<T, Vec3f>) {
        Buffer<float> values(out.size());
        for (int axis = 0; axis < 3; ++axis) {
            source.components[axis].load<float>(begin, values);
            for (std::size_t i = 0; i < out.size(); ++i) out[i][axis] = within_range(attribute, values[i]);
        }
    } else if constexpr (std::is_same_v<T, float>) {
        source.components[0].load(begin, out);
        for (float& value : out) value = within_range(attribute, value);
    } else {
        // Ids wider than 32 bits wrap instead of clamping, so that neighbouring ones still differ.
        Buffer<std::int64_t> values(out.size());
        source.components[0].load<std::int64_t>(begin, values);
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<T>(values[i]);
    }
}

}  // namespace

PointTable table_of(const Frame& frame, AttributeSet attributes) {
    PointTable table;
    static_cast<AttributeTable&>(table) = frame;
    table.frame = frame.number;
    table.fps = frame.fps;
    std::erase_if(table.columns, [&](const Column& column) {
        const std::optional<Attribute> standard = column.is_standard ? attribute_named(column.name) : std::nullopt;
        return standard ? !attributes.has(*standard) : !attributes.has_custom();
    });
    return table;
}

Frame frame_of(const PointTable& table, AttributeSet attributes) {
    Frame frame;
    frame.count = table.count;
    frame.emitter_names = table.emitter_names;
    PointTable used;
    used.count = table.count;
    frame.for_each_slot([&]<class T>(Attribute attribute, AttributeSlot<T>& column) {
        const Column* const source = table.find(name_of(attribute));
        if (source != nullptr && (attributes.has(attribute) || attribute == Attribute::id))
            used.columns.push_back(*source);
        if (source == nullptr || !attributes.has(attribute)) return;
        frame.add_slot(attribute, column);
        parallel_chunks(table.count, 4096, [&](std::size_t begin, std::size_t end) {
            load_rows_of(*source, attribute, begin, column.subspan(begin, end - begin));
        });
    });
    require_finite(used);
    if (attributes.has_custom() && std::ranges::any_of(table.columns, is_custom)) {
        std::ranges::copy_if(table.columns, std::back_inserter(frame.columns), is_custom);
        std::ranges::copy(table.storage, std::back_inserter(frame.storage));
    }
    return frame;
}

void add_default_columns(Frame& frame, AttributeSet attributes) {
    frame.for_each_slot([&]<class T>(Attribute attribute, AttributeSlot<T>& slot) {
        if (!attributes.has(attribute) || frame.find(name_of(attribute)) != nullptr) return;
        frame.add_slot(attribute, slot);
        std::ranges::fill(slot, uniform_value<T>(default_of(attribute)));
    });
}

}  // namespace mote
