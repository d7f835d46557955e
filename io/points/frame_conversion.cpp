#include "io/points/frame_conversion.hpp"

#include "core/runtime/parallel.hpp"
#include "io/points/point_file.hpp"

namespace mote {
namespace {

std::string_view attribute_name(Attribute attribute) {
    return choice_names(attribute).at(static_cast<std::size_t>(attribute));
}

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
        // Ids wider than 32 bits wrap instead of clamping, so that they still differ.
        Buffer<std::int64_t> values(out.size());
        source.components[0].load<std::int64_t>(begin, values);
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<T>(values[i]);
    }
}

}  // namespace

PointTable table_of(const Frame& frame, AttributeSet attributes) {
    PointTable table;
    table.count = frame.count;
    table.frame = frame.number;
    table.fps = frame.fps;
    table.emitter_names = frame.emitter_names;
    Frame::for_each_column(frame, [&]<class T>(Attribute attribute, const Buffer<T>& column) {
        if (!attributes.has(attribute)) return;
        const StridedView first{reinterpret_cast<const char*>(column.data()), sizeof(T),
                                std::is_integral_v<T> ? ScalarType::int32 : ScalarType::float32};
        table.add(attribute_name(attribute), first, sizeof(T) / 4).is_standard = true;
    });
    return table;
}

Frame frame_of(const PointTable& table, AttributeSet attributes) {
    Frame frame;
    frame.count = table.count;
    frame.emitter_names = table.emitter_names;
    PointTable used;
    used.count = table.count;
    Frame::for_each_column(frame, [&]<class T>(Attribute attribute, Buffer<T>& column) {
        const Column* const source = table.find(attribute_name(attribute));
        if (source != nullptr && (attributes.has(attribute) || attribute == Attribute::id))
            used.columns.push_back(*source);
        if (source == nullptr || !attributes.has(attribute)) return;
        column.resize(table.count);
        parallel_chunks(table.count, 4096, [&](std::size_t begin, std::size_t end) {
            load_rows_of(*source, attribute, begin, std::span(column).subspan(begin, end - begin));
        });
    });
    require_finite(used);
    return frame;
}

}  // namespace mote
