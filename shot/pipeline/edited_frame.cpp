#include "shot/pipeline/edited_frame.hpp"

#include "core/geometry/neighbour_grid.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "core/script/machine.hpp"
#include "shot/pipeline/velocity_units.hpp"
#include "sim/emitters/copies.hpp"
#include "sim/scripts/collider_distances.hpp"
#include "sim/scripts/link_scripts.hpp"

namespace mote {
namespace {

/// Whether a row is one of the copies that `multiply` adds, which are nobody's neighbours.
bool is_copy(const Frame& frame, std::size_t row, const World& world) {
    const auto emitter = static_cast<std::size_t>(frame.emitter[row]);
    return static_cast<std::uint64_t>(frame.id[row]) >= first_copy_id && emitter < world.emitters.size() &&
           world.emitters[emitter].settings.multiply > 1;
}

/// The rows of a frame from `first` on, as the lanes of a block.
class FrameRows : public ScriptHost {
public:
    FrameRows(const Frame& frame, std::size_t first, const World& world, const std::optional<NeighbourGrid>& grid)
        : frame_(frame), first_(first), world_(world), grid_(grid), distances_(&world) {}

    void read(const ScriptVariable& variable, LaneRange lanes, Vec3Lanes& values) const override {
        const Column* const column = column_of(variable);
        double fallback = variable.source == ScriptVariable::Source::time ? frame_.time : 0;
        if (variable.source == ScriptVariable::Source::step) fallback = frame_.speed / frame_.fps.per_second();
        for (std::size_t axis = 0; axis < static_cast<std::size_t>(variable.width); ++axis) {
            const bool is_held = column != nullptr && axis < column->width();
            for (std::size_t i = lanes.begin; i < lanes.end; ++i)
                values.axis(static_cast<int>(axis))[i] =
                    is_held ? column->components[axis].at<double>(first_ + i) : fallback;
        }
    }

    void write(const ScriptVariable& variable, LaneRange lanes, const LaneParts& values,
               const Lanes<double>& mask) override {
        using Source = ScriptVariable::Source;
        const bool is_signed =
            variable.source != Source::radius && variable.source != Source::color && variable.source != Source::opacity;
        const double least = is_signed ? -largest_float : 0.0;
        const double most = variable.source == Source::opacity ? 1.0 : largest_float;
        // The frame is a copy, and owns these floats, which its column only views.
        auto* const floats =
            const_cast<float*>(reinterpret_cast<const float*>(column_of(variable)->components[0].data));
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
            for (int axis = 0; mask[i] != 0 && axis < variable.width; ++axis)
                floats[(first_ + i) * variable.width + axis] =
                    static_cast<float>(std::clamp((*values[axis])[i], least, most));
        }
    }

    std::uint64_t key(std::size_t lane) const override { return static_cast<std::uint64_t>(frame_.id[first_ + lane]); }
    std::string describe(std::size_t lane) const override {
        return fmt::format("the particle with id {}", frame_.id[first_ + lane]);
    }
    double distance(std::size_t collider, const Vec3& point, double time) const override {
        return distances_.measure(collider, point, time);
    }
    double neighbours(std::size_t lane, double radius) const override {
        const Vec3 place = frame_.position[first_ + lane].as<double>();
        return is_copy(frame_, first_ + lane, world_) ? grid_->count_within(place, radius)
                                                      : grid_->count_others(place, radius);
    }

private:
    const Column* column_of(const ScriptVariable& variable) const {
        if (variable.source == ScriptVariable::Source::time || variable.source == ScriptVariable::Source::step)
            return nullptr;
        if (variable.source != ScriptVariable::Source::custom) return frame_.find(variable.name);
        const auto found = std::ranges::find_if(
            frame_.columns, [&](const Column& own) { return own.name == variable.name && is_custom(own); });
        return found != frame_.columns.end() ? &*found : nullptr;
    }

    const Frame& frame_;
    std::size_t first_;
    const World& world_;
    const std::optional<NeighbourGrid>& grid_;
    mutable ColliderDistances distances_;
};

ParticleEdit compiled(ParticleEdit edit, const World& world, const EmitterSet& emitters,
                      std::span<const Column> columns) {
    ScriptScope scope = ScriptScope::of_particle(ScriptScope::Form::number);
    scope.variables.push_back({"id", ScriptVariable::Source::id});
    scope.has_neighbours = true;
    for (const Column& column : columns) {
        if (is_custom(column)) scope.add_attribute(column.name, column.width());
    }
    for (const ScriptVariable& variable : scope_of_emitters(world, emitters, scope.form).variables)
        scope.add_attribute(variable.name, static_cast<std::size_t>(variable.width));
    edit.where.compile(scope);
    scope.form = ScriptScope::Form::statements;
    edit.edit.compile(scope);
    return edit;
}

/// Returns a frame with the given one's time and standard attributes, and `count` rows that are not yet set.
Frame blank_like(Frame model, std::size_t count) {
    Frame frame = model.without_particles();
    frame.count = count;
    frame.has_ages = model.has_ages;
    frame.gases = model.gases;
    frame.emitter_names = model.emitter_names;
    frame.for_each_slot([&](Attribute attribute, auto& slot) {
        if (model.find(name_of(attribute)) != nullptr) frame.add_slot(attribute, slot);
    });
    return frame;
}

/// Copies the standard attributes of the rows `row_of(0)` to `row_of(count - 1)` into `target`, from its row `first`
/// on.
template <class RowOf>
void copy_standard_rows(const Frame& source, std::size_t count, RowOf row_of, Frame& target, std::size_t first) {
    const auto copy = [&](const auto& from, auto& to) {
        parallel_chunks(to.empty() ? 0 : count, parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) to[first + i] = from[row_of(i)];
        });
    };
#define MOTE_COPY(name, ...) copy(source.name, target.name);
    MOTE_STANDARD_ATTRIBUTES(MOTE_COPY)
#undef MOTE_COPY
}

/// Gives the frame a column of floats of its own for a custom attribute, so that a script can write it.
void make_writable(Frame& frame, const ScriptVariable& variable) {
    const auto width = static_cast<std::size_t>(variable.width);
    const auto is_it = [&](const Column& column) { return column.name == variable.name && is_custom(column); };
    const auto old = static_cast<std::size_t>(std::ranges::find_if(frame.columns, is_it) - frame.columns.begin());
    const bool is_new = old == frame.columns.size();
    const std::span<float> floats =
        frame.add_column<float>(variable.name, width, !is_new && frame.columns[old].is_standard);
    for (std::size_t i = 0; i < floats.size(); ++i)
        floats[i] = is_new ? 0 : frame.columns[old].components[i % width].at<float>(i / width);
    if (is_new) return;
    frame.columns[old] = frame.columns.back();
    frame.columns.pop_back();
}

Frame copy_of_rows(const Frame& frame, std::span<const std::uint32_t> rows) {
    Frame copy = blank_like(frame, rows.size());
    copy_standard_rows(
        frame, rows.size(), [&](std::size_t i) { return rows[i]; }, copy, 0);
    AttributeTable custom = frame;
    std::erase_if(custom.columns, std::not_fn(is_custom));
    custom.keep_rows(rows);
    std::ranges::move(custom.columns, std::back_inserter(copy.columns));
    std::ranges::move(custom.storage, std::back_inserter(copy.storage));
    return copy;
}

/// Gives `all` a custom column with the rows of each variant in turn, if any of them has that column.
void join_columns(std::span<const Frame> variants, std::string_view name, std::size_t width, Frame& all) {
    std::span<float> values;
    std::size_t first = 0;
    for (const Frame& variant : variants) {
        const Column* const column = variant.find_custom(name, width);
        if (column != nullptr && values.empty())
            std::ranges::fill(values = all.add_column<float>(name, width, false), 0.0F);
        parallel_chunks(column != nullptr ? variant.count * width : 0, parallel_grain_size,
                        [&](std::size_t begin, std::size_t end) {
                            for (std::size_t i = begin; i < end; ++i)
                                values[first + i] = column->components[i % width].at<float>(i / width);
                        });
        first += variant.count * width;
    }
}

std::optional<NeighbourGrid> grid_for(const Frame& frame, const ParticleEdit& edit, const World& world) {
    std::optional<double> radius;
    for (const Script* script : {&edit.where, &edit.edit}) {
        if (script->has(Op::neighbours))
            radius = max(radius.value_or(0), script->program->neighbour_radius * script->placement.scale);
    }
    if (!radius) return std::nullopt;
    return NeighbourGrid(parallel_map_if(
                             frame.count, [&](std::size_t i) { return !is_copy(frame, i, world); },
                             [&](std::size_t i) { return frame.position[i].as<double>(); }),
                         *radius);
}

}  // namespace

void check_particle_edit(const ParticleEdit& edit, const World& world, const EmitterSet& emitters) {
    compiled(edit, world, emitters, {});
}

Frame edited_frame(const Frame& frame, const ParticleEdit& edit, const World& world, const EmitterSet& emitters) {
    if (frame.count == 0) return frame;
    const ParticleEdit scripts = compiled(edit, world, emitters, frame.columns);
    const std::optional<NeighbourGrid> grid = grid_for(frame, scripts, world);

    Buffer<std::uint8_t> is_kept(frame.count);
    parallel_chunks(frame.count, block_size, [&](std::size_t begin, std::size_t end) {
        FrameRows host(frame, begin, world, grid);
        Lanes<double> holds;
        holds.fill(1);
        if (scripts.where) evaluate_script(scripts.where, host, {0, end - begin}, holds);
        for (std::size_t i = begin; i < end; ++i) {
            is_kept[i] = frame.is_from(emitters, i) && holds[i - begin] != 0 ? 1 : 0;
            if (is_kept[i] != 0) require_finite(scripts.where, host, i - begin, holds[i - begin]);
        }
    });
    Frame edited = copy_of_rows(frame, parallel_map_if(
                                           frame.count, [&](std::size_t i) { return is_kept[i] != 0; },
                                           [](std::size_t i) { return static_cast<std::uint32_t>(i); }));

    for (const ScriptVariable& variable : scripts.edit.variables()) {
        if (variable.is_writable && variable.source == ScriptVariable::Source::custom) make_writable(edited, variable);
    }
    Lanes<double> all;
    all.fill(1);
    parallel_chunks(scripts.edit ? edited.count : 0, block_size, [&](std::size_t begin, std::size_t end) {
        FrameRows host(edited, begin, world, grid);
        run_script(scripts.edit, host, {0, end - begin}, all);
    });
    return edited;
}

namespace {

/// Returns a frame that holds each look's own variant of its particles, and points the looks of `setup` at them.
Frame frame_for_looks(const Frame& frame, const Scene& scene, RenderSetup& setup) {
    // Variant 0 is the frame as it is, if some look draws that.
    std::vector<Frame> variants(1);
    std::size_t count = 0;
    for (std::size_t i = 0; i < setup.looks.size(); ++i) {
        EmitterSet& emitters = setup.looks[i].emitters;
        const auto edit = scene.look_edits.find(i);
        if (edit != scene.look_edits.end())
            variants.push_back(edited_frame(frame, edit->second, scene.world, emitters));
        if (edit == scene.look_edits.end() && setup.looks[i].look->draws_particles()) variants[0] = frame;
        emitters.variant = edit != scene.look_edits.end() ? variants.size() - 1 : 0;
    }
    for (const Frame& variant : variants) count += variant.count;

    Frame all = blank_like(frame, count);
    const std::span<std::uint32_t> numbers = all.allocate<std::uint32_t>();
    all.variants = numbers;
    std::size_t first = 0;
    for (std::uint32_t number = 0; number < variants.size(); ++number) {
        copy_standard_rows(variants[number], variants[number].count, std::identity(), all, first);
        std::fill_n(numbers.data() + first, variants[number].count, number);
        first += variants[number].count;
    }
    join_columns(variants, orient_column, 4, all);
    join_columns(variants, angular_velocity_column, 3, all);
    return all;
}

}  // namespace

Image render_with_edits(const Frame& frame, const Scene& scene, RenderSetup setup, const AovSet& layers,
                        const PaintTextures& paint_textures, const ProgressHandler& progress) {
    Frame shown = in_simulation_seconds(frame);
    if (!scene.look_edits.empty()) shown = frame_for_looks(shown, scene, setup);
    return render(setup, shown, layers, paint_textures, progress);
}

}  // namespace mote
