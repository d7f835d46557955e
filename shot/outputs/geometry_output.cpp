#include "shot/outputs/geometry_output.hpp"

#include <numeric>

#include "io/alembic/alembic_writer.hpp"
#include "io/scenes/object_selection.hpp"
#include "io/usd/usdcat.hpp"
#include "shot/outputs/usd_stage.hpp"
#include "sim/particles/snapshot.hpp"

namespace mote {

void GeometryOutput::bind(const BindContext& context) {
    path_ = context.path;
    clock_ = context.world.clock;
}

Frame GeometryOutput::blank_frame(const BindContext& context, AttributeSet attributes,
                                  const std::function<bool(const std::string&)>& is_wanted) {
    Frame blank;
    blank.fps = context.world.clock.fps;
    for (const World::NamedEmitter& emitter : context.world.emitters) blank.emitter_names.push_back(emitter.name);
    std::vector<CustomColumn> custom = custom_columns(context.world, context.emitters);
    if (is_wanted) std::erase_if(custom, [&](const CustomColumn& column) { return !is_wanted(column.name); });
    try {
        add_columns(blank, attributes, custom);
    } catch (const Error& error) {
        context.parsed.fail(
            fmt::format("{}{}", error.what(), is_wanted ? "; list the 'attributes' that it should hold" : ""));
    }
    return blank;
}

void GeometryOutput::join(std::span<const int> frames, const PartReader& read_part, StagedFile& file) const {
    AlembicWriter writer(file);
    for (std::size_t i = 0; i < frames.size(); ++i)
        read_part(i, [&](const std::filesystem::path& part) { writer.copy_frame(AlembicPart(part), frames[i]); });
    writer.finish(clock_.fps);
}

bool GeometryOutput::is_part_intact(const std::filesystem::path& part) const {
    try {
        return !is_single_file() || AlembicPart(part).has_intact_arrays();
    } catch (const Error&) {
        return false;
    }
}

std::size_t GeometryOutput::frames_in(const std::filesystem::path& file) const {
    const ObjectSelection all(open_scene_file(file), "", ObjectSelection::Use::points);
    return all.file().point_times(all.objects().front()).count;
}

std::optional<std::filesystem::path> GeometryOutput::index_path(const FramePath& frames) const {
    return usd_stage_path(frames);
}

// The stage lists all of the scene's frames, so that runs of different frames agree on it.
void GeometryOutput::write_index(const FramePath& frames, StagedFile& file) const {
    std::vector<int> numbers(static_cast<std::size_t>(clock_.frames.count()));
    std::iota(numbers.begin(), numbers.end(), clock_.frames.first);
    write_usd_stage(usd_model(), clock_.fps, frames, numbers, file);
}

void GeometryOutput::check_prerequisites() const {
    if (extension() == ".usdc") require_usdcat();
}

}  // namespace mote
