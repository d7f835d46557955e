#include "io/alembic/alembic_archive.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/files/byte_reader.hpp"

namespace mote {
namespace {

constexpr std::size_t object_hashes_size = 32;
constexpr double latest_time = 1e9;

ScalarType scalar_of_pod(AlembicPod pod) {
    using enum ScalarType;
    return std::array{uint8, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64}.at(
        static_cast<std::size_t>(pod));
}

}  // namespace

std::string_view alembic_tag(std::string_view metadata, std::string_view key) {
    while (!metadata.empty()) {
        const std::string_view entry = metadata.substr(0, metadata.find(';'));
        if (entry.starts_with(key) && entry.substr(key.size()).starts_with('=')) return entry.substr(key.size() + 1);
        metadata.remove_prefix(min(entry.size() + 1, metadata.size()));
    }
    return {};
}

const AlembicProperty* find_property(const AlembicProperties& properties, std::string_view name) {
    const auto found = std::ranges::find(properties, name, &AlembicProperty::name);
    return found != properties.end() ? &*found : nullptr;
}

// The root holds two versions, the top object, its metadata, the time samplings and the metadata that headers share.
AlembicArchive::AlembicArchive(ByteSource source) : ogawa_(std::move(source)) {
    const OgawaRef root = ogawa_.root();
    top_ = {"", ogawa_.text(ogawa_.child(root, 3)), ogawa_.child(root, 2)};
    const std::string samplings = ogawa_.text(ogawa_.child(root, 4));
    for (ByteReader in(samplings); !in.rest().empty();) {
        in.take<std::uint32_t>();
        Sampling& sampling = samplings_.emplace_back(Sampling{in.take<double>(), {}});
        for (auto left = in.take<std::uint32_t>(); left > 0; --left) sampling.times.push_back(in.take<double>());
        const auto is_sane = [](double time) { return std::abs(time) < latest_time; };
        if (sampling.times.empty() || !std::ranges::all_of(sampling.times, is_sane) ||
            !std::ranges::is_sorted(sampling.times) ||
            !(sampling.period == alembic_acyclic || (sampling.period > 0 && is_sane(sampling.period))))
            throw Error("is damaged: its times are out of order or out of range");
    }
    const std::string shared = ogawa_.text(ogawa_.child(root, 5));
    for (ByteReader in(shared); !in.rest().empty();)
        shared_metadata_.emplace_back(in.take_bytes(in.take<std::uint8_t>()));
}

std::optional<double> AlembicArchive::even_rate() const {
    for (std::size_t i = 1; i < samplings_.size(); ++i) {
        if (samplings_[i].period != alembic_acyclic) return 1 / samplings_[i].period;
    }
    return std::nullopt;
}

std::string AlembicArchive::shared_metadata(std::uint32_t index) const {
    if (index >= shared_metadata_.size()) throw Error("is damaged: it refers to metadata that it lacks");
    return shared_metadata_[index];
}

// An object's group holds its properties, its children, and their headers.
std::vector<AlembicObject> AlembicArchive::children(const AlembicObject& object) const {
    const std::uint64_t entries = ogawa_.child_count(object.group);
    if (entries < 3) return {};
    const std::string stored = ogawa_.text(ogawa_.child(object.group, entries - 1));
    const std::string_view headers =
        std::string_view(stored).substr(0, stored.size() - min(stored.size(), object_hashes_size));
    std::vector<AlembicObject> found;
    for (ByteReader in(headers); !in.rest().empty();) {
        AlembicObject child{std::string(in.take_bytes(in.take<std::uint32_t>())), "",
                            ogawa_.child(object.group, found.size() + 1)};
        const auto index = in.take<std::uint8_t>();
        child.metadata = index == alembic_header::own_metadata ? std::string(in.take_bytes(in.take<std::uint32_t>()))
                                                               : shared_metadata(index);
        found.push_back(std::move(child));
    }
    return found;
}

AlembicProperties AlembicArchive::properties(const AlembicObject& object) const {
    return ogawa_.child_count(object.group) > 0 ? properties_in(ogawa_.child(object.group, 0)) : AlembicProperties();
}

AlembicProperties AlembicArchive::properties(const AlembicProperty* compound) const {
    return compound != nullptr && compound->kind == AlembicProperty::Kind::compound ? properties_in(compound->group)
                                                                                    : AlembicProperties();
}

// A compound's group holds its properties, and then their headers.
AlembicProperties AlembicArchive::properties_in(OgawaRef group) const {
    namespace header = alembic_header;
    const std::uint64_t entries = ogawa_.child_count(group);
    if (entries < 2) return {};
    const std::string headers = ogawa_.text(ogawa_.child(group, entries - 1));
    AlembicProperties found;
    for (ByteReader in(headers); !in.rest().empty();) {
        const auto info = in.take<std::uint32_t>();
        const auto take_size = [&, width = info >> header::width_shift & 3U]() -> std::uint32_t {
            if (width == 0) return in.take<std::uint8_t>();
            return width == 1 ? in.take<std::uint16_t>() : in.take<std::uint32_t>();
        };
        AlembicProperty property;
        property.kind = static_cast<AlembicProperty::Kind>(min(info & 3U, 2U));
        property.group = ogawa_.child(group, found.size());
        if (property.kind != AlembicProperty::Kind::compound) {
            property.pod = static_cast<AlembicPod>(info >> header::pod_shift & 0xFU);
            property.extent = info >> header::extent_shift & 0xFFU;
            property.samples = take_size();
            if ((info & header::has_changed_range) != 0) {
                property.first_changed = take_size();
                property.last_changed = take_size();
            } else if ((info & header::is_constant) == 0 && property.samples > 1) {
                property.first_changed = 1;
                property.last_changed = property.samples - 1;
            }
            if ((info & header::has_sampling) != 0) property.sampling = take_size();
            if (property.pod > AlembicPod::wide_string || property.sampling >= samplings_.size() ||
                property.first_changed > property.last_changed ||
                property.last_changed - property.first_changed > ogawa_.child_count(property.group))
                throw Error("is damaged: a property's header does not fit its samples");
        }
        property.name = in.take_bytes(take_size());
        const std::uint32_t index = info >> header::metadata_shift & 0xFFU;
        property.metadata =
            index == header::own_metadata ? std::string(in.take_bytes(take_size())) : shared_metadata(index);
        found.push_back(std::move(property));
    }
    return found;
}

SampleTimes AlembicArchive::times(const AlembicProperty& property) const {
    if (property.samples == 0) return {};
    const Sampling& sampling = samplings_[property.sampling];
    const std::size_t cycle = sampling.times.size();
    if (sampling.period == alembic_acyclic)
        return {min<std::size_t>(property.samples, cycle), [&](std::size_t i) { return sampling.times[i]; }};
    return {property.samples, [&sampling, cycle](std::size_t i) {
                const std::size_t cycles = i / cycle;
                return sampling.times[i % cycle] + sampling.period * static_cast<double>(cycles);
            }};
}

// An array's group holds each sample's values and then its dimensions, which the size of the values makes needless.
ByteSource::Extent AlembicArchive::sample(const AlembicProperty& property, std::size_t index) const {
    if (property.samples == 0) return {};
    const std::size_t stored = property.is_constant() || index < property.first_changed
                                   ? 0
                                   : min<std::size_t>(index, property.last_changed) - property.first_changed + 1;
    const ByteSource::Extent extent =
        ogawa_.data(ogawa_.child(property.group, property.kind == AlembicProperty::Kind::array ? 2 * stored : stored));
    return extent.size > alembic_key_size ? extent : ByteSource::Extent{};
}

AlembicNumbers AlembicArchive::numbers(const AlembicProperty& property, std::size_t index) const {
    if (property.pod >= AlembicPod::string)
        throw Error("has text in {}, where numbers belong", in_quotes(property.name));
    const ScalarType type = scalar_of_pod(property.pod);
    const ByteSource::Extent extent = sample(property, index);
    if (extent.size == 0) return {{}, {nullptr, size_of(type), type}, 0};
    const SharedBytes bytes = ogawa_.source().bytes({extent.offset + alembic_key_size, extent.size - alembic_key_size});
    return {bytes, {bytes.data(), size_of(type), type}, bytes.size() / size_of(type)};
}

AlembicNumbers AlembicArchive::numbers_at(const AlembicProperty* property, double seconds) const {
    return property != nullptr ? numbers(*property, times(*property).around(seconds).nearest()) : AlembicNumbers{};
}

std::vector<std::string> AlembicArchive::strings(const AlembicProperty& property, std::size_t index) const {
    const std::string stored = property.pod == AlembicPod::string ? ogawa_.source().text(sample(property, index)) : "";
    std::vector<std::string> texts;
    for (ByteReader in(std::string_view(stored).substr(min(stored.size(), alembic_key_size))); !in.rest().empty();)
        texts.emplace_back(in.take_c_string());
    return texts;
}

}  // namespace mote
