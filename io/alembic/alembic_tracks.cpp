#include "io/alembic/alembic_tracks.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/runtime/byte_order.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

/// The version of the library whose files these match, 1.7.16.
constexpr std::int32_t library_version = 10716;
/// The first word of a header whose sizes take four bytes, and whose metadata is its own.
constexpr std::uint32_t plain_header = 2U << alembic_header::width_shift | alembic_header::own_metadata
                                                                               << alembic_header::metadata_shift;

void append_sized(std::string& bytes, std::string_view text) {
    append_little_endian(bytes, static_cast<std::uint32_t>(text.size()));
    bytes += text;
}

template <class T>
std::string bytes_of(const T& value) {
    std::string bytes;
    append_little_endian(bytes, value);
    return bytes;
}

std::string object_header(std::string_view name, std::string_view metadata) {
    std::string header;
    append_sized(header, name);
    header += static_cast<char>(alembic_header::own_metadata);
    append_sized(header, metadata);
    return header;
}

}  // namespace

std::string alembic_key_of(const Digest& digest) {
    std::string key(alembic_key_size, '\0');
    for (std::size_t i = 0; i < key.size(); ++i) {
        unsigned char byte = 0;
        std::from_chars(digest.data() + 2 * i, digest.data() + 2 * i + 2, byte, 16);
        key[i] = static_cast<char>(byte);
    }
    return key;
}

AlembicTracks::Track& AlembicTracks::track(const std::string& parent, const AlembicProperty& property) {
    const auto known = std::ranges::find_if(
        tracks_, [&](const Track& one) { return one.parent == parent && one.property.name == property.name; });
    Track& found = known != tracks_.end() ? *known : tracks_.emplace_back(Track{parent, property});
    if (found.property.pod != property.pod || found.property.metadata != property.metadata) {
        if (std::ranges::any_of(found.samples, [](const Sample& sample) { return sample.size > 0; }))
            throw Error("{} changes its type at frame {}, and Alembic keeps one throughout", in_quotes(property.name),
                        frames_.back());
        found.property = property;
    }
    found.samples.resize(frames_.size() - 1);
    return found;
}

bool AlembicTracks::has(std::string_view parent, std::string_view name) const {
    return std::ranges::any_of(tracks_,
                               [&](const Track& one) { return one.parent == parent && one.property.name == name; });
}

void AlembicTracks::add(Track& track, std::string_view values) {
    Sample sample{ogawa_data_flag, alembic_key_of(digest_of(values)), values.size()};
    if (!track.samples.empty() && track.samples.back().key == sample.key)
        return track.samples.push_back(track.samples.back());
    sample.data = out_.add_data(sample.key + std::string(values));
    if (track.property.pod == AlembicPod::string)
        sample.dimensions = out_.add_data(bytes_of(static_cast<std::uint64_t>(std::ranges::count(values, '\0'))));
    track.samples.push_back(sample);
}

void AlembicTracks::add_property(Track& track, Compound& compound) {
    namespace header = alembic_header;
    const AlembicProperty& property = track.property;
    std::vector<Sample>& samples = track.samples;
    samples.resize(frames_.size());
    const auto all_share = [&](auto member) {
        return std::ranges::count(samples, samples[0].*member, member) == std::ssize(samples);
    };
    const bool is_constant = all_share(&Sample::key);
    std::vector<OgawaRef> entries;
    for (const Sample& sample : std::span(samples).first(is_constant ? 1 : samples.size())) {
        entries.push_back(sample.data);
        if (property.kind == AlembicProperty::Kind::array) entries.push_back(sample.dimensions);
    }
    compound.groups.push_back(out_.add_group(entries));
    const std::uint32_t info = plain_header | static_cast<std::uint32_t>(property.kind) |
                               static_cast<std::uint32_t>(property.pod) << header::pod_shift |
                               property.extent << header::extent_shift | header::has_sampling |
                               (is_constant ? header::is_constant : 0) |
                               (all_share(&Sample::size) ? header::is_homogeneous : 0);
    compound.headers += bytes_of(std::array<std::uint32_t, 3>{info, static_cast<std::uint32_t>(samples.size()), 1});
    append_sized(compound.headers, property.name);
    append_sized(compound.headers, property.metadata);
}

OgawaRef AlembicTracks::add_compound(Compound compound) {
    if (!compound.groups.empty()) compound.groups.push_back(out_.add_data(compound.headers));
    return out_.add_group(compound.groups);
}

void AlembicTracks::add_to_compound(std::string_view name, std::string_view metadata, Compound inner, Compound& outer) {
    outer.groups.push_back(add_compound(std::move(inner)));
    outer.headers += bytes_of(plain_header);
    append_sized(outer.headers, name);
    append_sized(outer.headers, metadata);
}

// Each is its number of samples, its period, and its times in one period. The first is the format's default.
std::string AlembicTracks::samplings(const FrameRate& fps) const {
    const bool is_even = frames_.back() - frames_.front() + 1 == std::ssize(frames_);
    const auto time_of = [&](int frame) { return frame * fps.seconds / fps.frames; };
    const std::span listed = std::span(frames_).first(is_even ? 1 : frames_.size());
    std::string bytes = bytes_of(std::uint32_t{1}) + bytes_of(1.0) + bytes_of(std::uint32_t{1}) + bytes_of(0.0) +
                        bytes_of(static_cast<std::uint32_t>(frames_.size())) +
                        bytes_of(is_even ? time_of(1) : alembic_acyclic) +
                        bytes_of(static_cast<std::uint32_t>(listed.size()));
    for (const int frame : listed) bytes += bytes_of(time_of(frame));
    return bytes;
}

void AlembicTracks::finish(std::string_view name, std::string_view schema, const FrameRate& fps,
                           std::string_view more_metadata) {
    const std::string times = samplings(fps);
    std::vector<std::string> content{times};
    Compound geometry;
    std::map<std::string, Compound> inner;
    for (Track& one : tracks_) {
        add_property(one, one.parent.empty() ? geometry : inner[one.parent]);
        content.push_back(one.property.name);
        for (const Sample& sample : one.samples) content.push_back(sample.key);
    }
    for (auto& [parent, compound] : inner) add_to_compound(parent, "", std::move(compound), geometry);

    // An object ends with digests of its properties and of its children, by which some programs cache what they read.
    const auto add_object = [&](Compound properties, std::optional<OgawaRef> child, const std::string& child_header) {
        std::vector<OgawaRef> entries{add_compound(std::move(properties))};
        if (child) entries.push_back(*child);
        content.push_back(child_header);
        const std::string key = alembic_key_of(digest_of_all(content));
        entries.push_back(out_.add_data(child_header + key + (child ? key : std::string(alembic_key_size, '\0'))));
        return out_.add_group(entries);
    };
    const std::string shape_tags = fmt::format("schema={};schemaBaseType=AbcGeom_GeomBase_v1", schema);
    Compound shape_properties;
    add_to_compound(".geom", shape_tags, std::move(geometry), shape_properties);
    const OgawaRef shape = add_object(std::move(shape_properties), std::nullopt, "");
    Compound transform_properties;
    add_to_compound(".xform", "schema=AbcGeom_Xform_v3", {}, transform_properties);
    const OgawaRef transform = add_object(
        std::move(transform_properties), shape,
        object_header(fmt::format("{}Shape", name), fmt::format("{};schemaObjTitle={}:.geom", shape_tags, schema)));
    const OgawaRef top = add_object(
        {}, transform, object_header(name, "schema=AbcGeom_Xform_v3;schemaObjTitle=AbcGeom_Xform_v3:.xform"));
    const std::array root{
        out_.add_data(bytes_of(std::int32_t{0})),
        out_.add_data(bytes_of(library_version)),
        top,
        out_.add_data(fmt::format("_ai_Application=mote;_ai_DCC_FPS={}{}", fps.per_second(), more_metadata)),
        out_.add_data(times),
        ogawa_data_flag};
    out_.finish(out_.add_group(root));
}

}  // namespace mote
