#include "shot/pipeline/cache_reader.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"

namespace mote {
namespace {

/// The defaults for missing attributes match those of an emitter that sets none.
constexpr float default_radius = 0.01F;

void keep_particles_of(const EmitterSet& emitters, Frame& frame) {
    std::vector<std::uint32_t> kept;
    for (std::uint32_t i = 0; i < frame.count; ++i) {
        if (frame.is_from(emitters, i)) kept.push_back(i);
    }
    frame.count = kept.size();
    Frame::for_each_column(frame, [&](Attribute /*attribute*/, auto& column) {
        if (column.empty()) return;
        for (std::size_t i = 0; i < kept.size(); ++i) column[i] = column[kept[i]];
        column.resize(kept.size());
    });
}

float default_of(Attribute attribute) {
    if (attribute == Attribute::radius) return default_radius;
    if (attribute == Attribute::life) return unlimited_life;
    return attribute == Attribute::color || attribute == Attribute::opacity || attribute == Attribute::mass ? 1 : 0;
}

}  // namespace

void CacheReader::warn_of_cache(const std::string& message) const {
    warn_(fmt::format("{}: {}", replay_.cache.string(), message));
}

void CacheReader::unload() {
    table_ = {};
    file_.clear();
}

void CacheReader::load(const std::filesystem::path& file) {
    if (file == file_) return;
    unload();
    const WarningHandler warn = [&](const std::string& message) {
        if (!replay_.cache.empty()) warn_of_cache(message);
    };
    table_ = read_points_in_scene_units(file, warn);
    file_ = file;
    // The scene's own cache needs no emitter matching and no warnings.
    if (replay_.cache.empty()) return table_.emitter_names.clear();
    // Rows are sorted by id, because their order breaks ties in depth and fixes the order of sums.
    if (const auto rows = rows_by_id(table_)) table_ = gather_rows(table_, *rows);
    const double fps = scene_.world.clock.fps.per_second();
    if (table_.fps && std::abs(table_.fps->per_second() / fps - 1) > 1e-5)
        warn_of_cache(
            fmt::format("was made at {:.6g} frames a second, but the scene has {:.6g}", table_.fps->per_second(), fps));
    if (!replay_.color) warn_of_integer_colors(table_, warn);
    if (table_.count > 0 && table_.find("radius") == nullptr && !replay_.radius)
        warn_of_cache(fmt::format("has no radii, so all are {}; --radius sets another", default_radius));
}

Frame CacheReader::snapshot(int number, AttributeSet attributes, const EmitterSet& emitters) const {
    if (!emitters.is_all()) attributes.add(Attribute::emitter);
    const std::string name = file_.string();
    Frame frame = with_error_prefix(name, [&] { return frame_of(table_, attributes); });
    frame.number = number;
    frame.time = scene_.world.clock.time_of(number, 0);
    frame.fps = scene_.world.clock.fps;
    if (attributes.has(Attribute::emitter)) with_error_prefix(name, [&] { match_emitters(frame); });

    if (attributes.has(Attribute::cloth_vertex) && frame.count > 0 && frame.cloth_vertex.empty())
        throw Error("{}: has no 'cloth_vertex' attribute, which cloth needs", name);

    if (replay_.radius) frame.radius.assign(frame.count, *replay_.radius);
    if (replay_.color) frame.color.assign(frame.count, *replay_.color);
    Frame::for_each_column(frame, [&]<class T>(Attribute attribute, Buffer<T>& column) {
        if (!attributes.has(attribute) || !column.empty()) return;
        if constexpr (std::is_same_v<T, Vec3f>) {
            column.assign(frame.count, Vec3f::all(default_of(attribute)));
        } else {
            column.assign(frame.count, static_cast<T>(default_of(attribute)));
            if (attribute == Attribute::id) std::iota(column.begin(), column.end(), T{});
        }
    });
    if (!emitters.is_all()) keep_particles_of(emitters, frame);
    return frame;
}

/// Maps the cache's emitters to the scene's by name, if it has names, so that their order may differ.
void CacheReader::match_emitters(Frame& frame) const {
    const std::vector<World::NamedEmitter>& emitters = scene_.world.emitters;
    if (frame.count > 0 && frame.emitter.empty() && emitters.size() > 1)
        throw Error("has no 'emitter' attribute, but a look or an output picks its 'emitters'");
    if (frame.emitter_names.empty()) return;
    std::vector<std::int32_t> places;
    for (const std::string& name : frame.emitter_names) {
        places.push_back(static_cast<std::int32_t>(std::ranges::find(emitters, name, &World::NamedEmitter::name) -
                                                   emitters.begin()));
        if (places.back() == std::ssize(emitters))
            warn_of_cache(
                fmt::format("the scene has no emitter {}, so what picks 'emitters' leaves it out", in_quotes(name)));
    }
    for (std::int32_t& emitter : frame.emitter)
        emitter =
            emitter >= 0 && emitter < std::ssize(places) ? places[emitter] : static_cast<std::int32_t>(emitters.size());
}

}  // namespace mote
