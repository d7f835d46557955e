#include "shot/pipeline/cache_reader.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "io/vdb/vdb.hpp"

namespace mote {

void CacheReader::warn_of_cache(const std::string& message) const {
    warn_(fmt::format("{}: {}", replay_.source->files().given().string(), message));
}

void CacheReader::unload() {
    table_ = {};
    file_.clear();
    gases_.clear();
}

void CacheReader::load_gases(std::span<const GasCache> caches, int frame) {
    gases_.assign(scene_.world.gases.size(), nullptr);
    for (const GasCache& cache : caches) {
        GasGrids grids = scene_.world.gases[cache.gas].settings.blank_grids();
        read_gas(cache.file, cache.grids, scene_.world.clock.speed_at(frame), grids);
        gases_[cache.gas] = std::make_shared<const GasGrids>(std::move(grids));
    }
}

void CacheReader::load(const std::filesystem::path& file, int frame) {
    if (file == file_ && (file.empty() || !replay_.source || !replay_.source->has_frames())) return;
    unload();
    const WarningHandler warn = [&](const std::string& message) {
        if (replay_.source) warn_of_cache(message);
    };
    table_ = replay_.source ? replay_.source->points(frame, warn) : read_points_in_scene_units(file, warn);
    file_ = file;
    // The scene's own cache needs no emitter matching and no warnings.
    if (!replay_.source) return table_.emitter_names.clear();
    // Rows are sorted by id, because their order breaks ties in depth and fixes the order of sums.
    if (const auto rows = rows_by_id(table_)) table_ = gather_rows(table_, *rows);
    const double fps = scene_.world.clock.fps.per_second();
    if (table_.fps && std::abs(table_.fps->per_second() / fps - 1) > 1e-5)
        warn_of_cache(
            fmt::format("was made at {:.6g} frames a second, but the scene has {:.6g}", table_.fps->per_second(), fps));
    if (!replay_.color) warn_of_integer_colors(table_, warn);
    if (table_.count > 0 && table_.find("radius") == nullptr && !replay_.radius)
        warn_of_cache(fmt::format("has no radii, so all are {}; --radius sets another", default_of(Attribute::radius)));
}

Frame CacheReader::snapshot(int number, AttributeSet attributes, const EmitterSet& emitters) const {
    const auto picks = [](const RenderSetup::LookAssignment& applied) { return !applied.emitters.is_all(); };
    const bool needs_emitters = !emitters.is_all() || (attributes.has(Attribute::emitter) &&
                                                       std::ranges::any_of(scene_.render_setup.looks, picks));
    if (needs_emitters && table_.count > 0 && table_.find("emitter") == nullptr && scene_.world.emitters.size() > 1)
        throw Error("{}: has no 'emitter' attribute, but a look or an output picks its 'emitters'", file_.string());
    if (emitters.is_all()) return frame_from(table_, number, attributes);
    attributes.add(Attribute::emitter);
    const Frame owners = frame_from(table_, number, {Attribute::emitter});
    std::vector<std::uint32_t> rows;
    for (std::uint32_t i = 0; i < owners.count; ++i) {
        if (owners.is_from(emitters, i)) rows.push_back(i);
    }
    Frame frame = frame_from(gather_rows(table_, rows), number, attributes);
    if (table_.find("id") == nullptr) std::ranges::copy(std::span(rows).first(frame.id.size()), frame.id.begin());
    return frame;
}

Frame CacheReader::frame_from(const PointTable& table, int number, AttributeSet attributes) const {
    const std::string name = file_.string();
    Frame frame = with_error_prefix(name, [&] { return frame_of(table, attributes); });
    frame.set_time(scene_.world.clock, number);
    frame.has_ages = table.find("age") != nullptr;
    frame.gases = gases_;
    if (attributes.has(Attribute::emitter)) with_error_prefix(name, [&] { match_emitters(frame); });
    if (attributes.has(Attribute::cloth_vertex) && frame.count > 0 && frame.cloth_vertex.empty())
        throw Error("{}: has no 'cloth_vertex' attribute, which cloth needs", name);

    add_default_columns(frame, attributes);
    if (table.find("id") == nullptr) std::iota(frame.id.begin(), frame.id.end(), 0);
    if (replay_.radius) std::ranges::fill(frame.radius, *replay_.radius);
    if (replay_.color) std::ranges::fill(frame.color, *replay_.color);
    return frame;
}

/// Maps the cache's emitters to the scene's by name, if it has names, so that their order may differ.
void CacheReader::match_emitters(Frame& frame) const {
    const std::vector<World::NamedEmitter>& emitters = scene_.world.emitters;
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
