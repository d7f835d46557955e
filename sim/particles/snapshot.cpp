#include "sim/particles/snapshot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/runtime/parallel.hpp"
#include "sim/scripts/block_attributes.hpp"

namespace mote {
namespace {

using Blocks = std::span<const std::unique_ptr<ParticleBlock>>;

/// Finds where an id falls among one pool's particles.
class IdIndex {
public:
    explicit IdIndex(Blocks blocks) : blocks_(blocks) {
        before_.push_back(0);
        for (const auto& block : blocks_) {
            before_.push_back(before_.back() + block->count);
            last_ids_.push_back(block->id[block->count - 1]);
        }
    }

    Blocks blocks() const { return blocks_; }
    std::size_t size() const { return before_.back(); }
    std::size_t before_block(std::size_t block) const { return before_[block]; }

    /// Returns how many particles have an id below `id`, and lowers `next_id` to the id of the first that does not.
    std::size_t count_below(std::int32_t id, std::int32_t& next_id) const {
        const auto block = static_cast<std::size_t>(std::ranges::lower_bound(last_ids_, id) - last_ids_.begin());
        if (block == blocks_.size()) return size();
        const auto ids = std::span(blocks_[block]->id).first(blocks_[block]->count);
        const auto next = std::ranges::lower_bound(ids, id);
        next_id = std::min(next_id, *next);
        return before_[block] + static_cast<std::size_t>(next - ids.begin());
    }

private:
    Blocks blocks_;
    std::vector<std::size_t> before_;
    std::vector<std::int32_t> last_ids_;
};

/// Returns each lane's row in the frame. Ids come in long runs from one emitter, so the other emitters are searched
/// again only where a run ends.
Lanes<std::size_t> rows_of(const ParticleBlock& block, std::size_t block_index, std::size_t emitter,
                           std::span<const IdIndex> indices) {
    Lanes<std::size_t> rows;
    std::size_t others_before = 0;
    std::int32_t next_other_id = -1;
    for (std::size_t lane = 0; lane < block.count; ++lane) {
        if (block.id[lane] > next_other_id) {
            others_before = 0;
            next_other_id = std::numeric_limits<std::int32_t>::max();
            for (std::size_t other = 0; other < indices.size(); ++other) {
                if (other != emitter) others_before += indices[other].count_below(block.id[lane], next_other_id);
            }
        }
        rows[lane] = others_before + indices[emitter].before_block(block_index) + lane;
    }
    return rows;
}

void copy_standard_columns(const ParticleBlock& block, const ParticlePool& pool, LaneRange lanes,
                           const Lanes<std::size_t>& rows, Frame& frame) {
    const Emitter& emitter = pool.emitter();
    const AttributeSet shared = emitter.shared_attributes();
    AttributeSet filled;
    const auto fill = [&]<class T>(Attribute attribute, AttributeSlot<T>& column, auto value_of) {
        filled.add(attribute);
        if (column.empty()) return;
        std::uint64_t faults = 0;
        const auto stored = [&](std::size_t lane) {
            const auto value = value_of(lane);
            if constexpr (std::is_same_v<T, Vec3f>) {
                faults |= static_cast<std::uint64_t>(max_component(abs(value)) > largest_float);
                return value.template as<float>();
            } else {
                faults |= static_cast<std::uint64_t>(std::abs(static_cast<double>(value)) > largest_float);
                return static_cast<T>(value);
            }
        };
        T* const values = column.data();
        if (shared.has(attribute)) {
            const T value = stored(0);
            for (std::size_t lane = lanes.begin; lane < lanes.end; ++lane) values[rows[lane]] = value;
        } else {
            for (std::size_t lane = lanes.begin; lane < lanes.end; ++lane) values[rows[lane]] = stored(lane);
        }
        if (faults != 0)
            throw Error("frame {}: a particle of emitter '{}' has an attribute that is too large for a 32-bit float",
                        frame.number, emitter.name());
    };
    const bool reads_speed = emitter.settings().ageing.by_speed.has_value();
    Vec3Lanes velocities;
    if (reads_speed || !frame.velocity.empty()) velocities = pool.world_velocities(block, frame.time);
    const auto living = [&](std::size_t i) {
        return ParticleState{block.particle_seed(i), frame.time - block.birth[i],
                             reads_speed ? length(velocities[i]) : 0};
    };
    fill(Attribute::position, frame.position, [&](std::size_t i) { return block.motion.position[i]; });
    fill(Attribute::velocity, frame.velocity, [&](std::size_t i) { return velocities[i] * frame.speed; });
    fill(Attribute::radius, frame.radius, [&](std::size_t i) { return emitter.radius(living(i)); });
    fill(Attribute::color, frame.color, [&](std::size_t i) { return emitter.color(living(i)); });
    fill(Attribute::opacity, frame.opacity, [&](std::size_t i) { return emitter.shown_opacity(living(i)); });
    fill(Attribute::id, frame.id, [&](std::size_t i) { return block.id[i]; });
    fill(Attribute::emitter, frame.emitter, [&](std::size_t /*i*/) { return emitter.shown_index(); });
    fill(Attribute::age, frame.age, [&](std::size_t i) { return living(i).age; });
    fill(Attribute::life, frame.life,
         [&](std::size_t i) { return min<double>(emitter.lifetime(block.particle_seed(i)), unlimited_life); });
    fill(Attribute::mass, frame.mass, [&](std::size_t i) { return emitter.mass(block.particle_seed(i)); });
    fill(Attribute::angle, frame.angle, [&](std::size_t i) { return emitter.angle(living(i)); });

    frame.for_each_slot([&]<class T>(Attribute attribute, AttributeSlot<T>& slot) {
        for (std::size_t i = lanes.begin; !filled.has(attribute) && !slot.empty() && i < lanes.end; ++i)
            slot[rows[i]] = uniform_value<T>(default_of(attribute));
    });
}

/// Calls `visit` with a zero of the C++ type that stores a custom column.
template <class Visit>
void with_stored_type(ScalarType type, Visit visit) {
    if (type == ScalarType::int32) return visit(std::int32_t{});
    if (type == ScalarType::int64) return visit(std::int64_t{});
    type == ScalarType::float32 ? visit(float{}) : visit(double{});
}

/// Returns the smallest of the four stored types that holds every value of both types.
ScalarType common_stored_type(ScalarType a, ScalarType b) {
    const ScalarType wider = std::max(a, b);
    if (is_integer(wider)) return wider <= ScalarType::int32 ? ScalarType::int32 : ScalarType::int64;
    const ScalarType narrower = std::min(a, b);
    return wider == ScalarType::float64 || (is_integer(narrower) && size_of(narrower) > 2) ? ScalarType::float64
                                                                                           : ScalarType::float32;
}

template <class T>
void copy_cached_column(const ParticleBlock& block, const Column& cached, std::size_t points, LaneRange lanes,
                        const Lanes<std::size_t>& rows, const Column& target, T* values) {
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        for (std::size_t k = 0; k < cached.width(); ++k) {
            // Scanners mark an unknown normal as NaN, but a standard attribute must be finite.
            const T value = cached.components[k].at<T>(block.key[i] % points);
            if (!target.is_standard || std::isfinite(value)) values[rows[i] * target.width() + k] = value;
        }
    }
}

/// What a script has written comes first, then an emitter's own `attributes`, and then those of its point cache.
template <class T>
void copy_custom_column(const ParticleBlock& block, const Emitter& emitter, LaneRange lanes,
                        const Lanes<std::size_t>& rows, const Column& target) {
    const std::size_t width = target.width();
    // The frame owns these values, which its column only views.
    T* const values = const_cast<T*>(reinterpret_cast<const T*>(target.components[0].data));
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) std::fill_n(values + rows[i] * width, width, T{});

    const auto is_target = [&](const StoredAttributes::Entry& entry) { return entry.variable.name == target.name; };
    if (const auto stored = std::ranges::find_if(emitter.stored().entries(), is_target);
        stored != emitter.stored().entries().end()) {
        for (std::size_t k = 0; k < static_cast<std::size_t>(stored->variable.width); ++k) {
            for (std::size_t i = lanes.begin; i < lanes.end; ++i)
                values[rows[i] * width + k] = static_cast<T>(block.stored[stored->column + k][i]);
        }
    } else if (const CustomAttribute* const own = emitter.settings().attributes.find(target.name)) {
        const RandomStream stream = emitter.stream_for(*own);
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
            const Vec3 value = Emitter::custom_value(*own, stream, block.particle_seed(i));
            for (std::size_t k = 0; k < own->width(); ++k)
                values[rows[i] * width + k] = static_cast<T>(value[static_cast<int>(k)]);
        }
    } else if (const Column* const cached = find_cached_column(emitter.settings(), target.name)) {
        copy_cached_column(block, *cached, emitter.settings().shape->cache()->count, lanes, rows, target, values);
    }
}

/// Stores a row of a column that the frame owns, and only views.
void set_row(const Column& column, std::size_t row, std::initializer_list<double> values) {
    char* const first = const_cast<char*>(column.components[0].data) + row * column.components[0].stride;
    with_stored_type(column.components[0].type, [&]<class T>(T /*zero*/) {
        std::ranges::transform(values, reinterpret_cast<T*>(first), [](double value) { return static_cast<T>(value); });
    });
}

void fill_derived_columns(const ParticleBlock& block, const ParticlePool& pool, LaneRange lanes,
                          const Lanes<std::size_t>& rows, const Frame& frame) {
    if (const Column* const column = frame.find_custom(unretimed_velocity_column, 3)) {
        const Vec3Lanes velocities = pool.world_velocities(block, frame.time);
        for (std::size_t i = lanes.begin; i < lanes.end; ++i)
            set_row(*column, rows[i], {velocities.x[i], velocities.y[i], velocities.z[i]});
    }
    const Column* const spin_column = frame.find_angular_velocity();
    if (spin_column == nullptr) return;
    const Column& orient = *frame.find_custom(orient_column, 4);
    const EmitterSettings& settings = pool.emitter().settings();
    const Column* const cached_spin = find_cached_column(settings, angular_velocity_column);
    const bool is_cached = !settings.orientation && find_cached_column(settings, orient_column) != nullptr;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        Attitude attitude = settings.orientation ? attitude_of(pool.emitter(), block, i, frame.time) : Attitude{};
        if (is_cached && cached_spin != nullptr && cached_spin->width() == 3)
            attitude.angular_velocity = cached_spin->vector_at(block.key[i] % settings.shape->cache()->count);
        const auto& [vector, scalar] = attitude.orientation;
        if (!is_cached) set_row(orient, rows[i], {vector.x, vector.y, vector.z, scalar});
        const Vec3 spin = attitude.angular_velocity * frame.speed;
        set_row(*spin_column, rows[i], {spin.x, spin.y, spin.z});
    }
}

/// Copies rows of the merged pools into a frame.
class RowCopier {
public:
    explicit RowCopier(SnapshotRequest request) : request_(std::move(request)) {
        for (const ParticlePool& pool : request_.pools) {
            indices_.emplace_back(request_.emitters.has(pool.emitter().shown_index()) ? Blocks(pool.blocks())
                                                                                      : Blocks());
            count_ += indices_.back().size();
        }
    }

    std::size_t count() const { return count_; }

    /// Puts the rows from `first` up to `end` at the start of the frame's slots, and of its custom columns or
    /// the one called `only`.
    void copy(std::size_t first, std::size_t end, Frame& frame, std::string_view only = "") const {
        for (std::size_t emitter = 0; emitter < indices_.size(); ++emitter) {
            const Blocks blocks = indices_[emitter].blocks();
            const auto is_before = [&](const auto& block) { return row_of(block->id[block->count - 1]) < first; };
            const auto begins_within = [&](const auto& block) { return row_of(block->id[0]) < end; };
            const auto from =
                static_cast<std::size_t>(std::ranges::partition_point(blocks, is_before) - blocks.begin());
            const auto to =
                static_cast<std::size_t>(std::ranges::partition_point(blocks, begins_within) - blocks.begin());
            parallel_for(to - from, [&](std::size_t i) { copy_block(emitter, from + i, first, end, frame, only); });
        }
    }

private:
    std::size_t row_of(std::int32_t id) const {
        std::size_t row = 0;
        std::int32_t ignored = 0;
        for (const IdIndex& index : indices_) row += index.count_below(id, ignored);
        return row;
    }

    void copy_block(std::size_t emitter, std::size_t index, std::size_t first, std::size_t end, Frame& frame,
                    std::string_view only) const {
        const ParticlePool& pool = request_.pools[emitter];
        const ParticleBlock& block = *pool.blocks()[index];
        Lanes<std::size_t> rows = rows_of(block, index, emitter, indices_);
        const auto lanes_before = [&](std::size_t row) {
            return static_cast<std::size_t>(std::lower_bound(rows.data(), rows.data() + block.count, row) -
                                            rows.data());
        };
        const LaneRange lanes{lanes_before(first), lanes_before(end)};
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) rows[i] -= first;

        copy_standard_columns(block, pool, lanes, rows, frame);
        for (const Column& column : std::span(frame.columns).last(request_.custom.size())) {
            if (!only.empty() && column.name != only) continue;
            with_stored_type(column.components[0].type, [&]<class T>(T /*zero*/) {
                copy_custom_column<T>(block, pool.emitter(), lanes, rows, column);
            });
        }
        fill_derived_columns(block, pool, lanes, rows, frame);
        request_.solvers[emitter]->fill_columns(block, lanes, rows, frame, emitter);
    }

    SnapshotRequest request_;
    std::vector<IdIndex> indices_;
    std::size_t count_ = 0;
};

}  // namespace

std::vector<CustomColumn> custom_columns(const World& world, const EmitterSet& emitters) {
    std::vector<CustomColumn> columns;
    const auto add = [&](const std::string& name, std::size_t width, ScalarType type, bool is_standard) {
        auto known = std::ranges::find(columns, name, &CustomColumn::name);
        if (known == columns.end()) known = columns.insert(known, {name, width, type, is_standard});
        known->type = common_stored_type(known->type, type);
        known->width = max(known->width, width);
    };
    const auto add_derived = [&](std::string_view name, std::size_t width) {
        if (std::ranges::count(columns, name, &CustomColumn::name) == 0)
            columns.push_back({std::string(name), width, ScalarType::float32, false, true});
        add(std::string(name), width, ScalarType::float32, false);
    };
    if (world.clock.freezes()) add_derived(unretimed_velocity_column, 3);
    for (std::size_t i = 0; i < world.emitters.size(); ++i) {
        if (!emitters.has(i)) continue;
        const EmitterSettings& settings = world.emitters[i].settings;
        for (const CustomAttribute& own : settings.attributes.list)
            add(own.name, own.width(), ScalarType::float32, false);
        if (settings.orientation) {
            add_derived(orient_column, 4);
            add_derived(angular_velocity_column, 3);
        }
        if (settings.shape->cache() == nullptr) continue;
        for (const Column& column : settings.shape->cache()->columns) {
            if (!is_custom(column) || settings.attributes.find(column.name) != nullptr) continue;
            for (const StridedView& part : column.components)
                add(column.name, column.width(), column.is_standard ? ScalarType::float32 : part.type,
                    column.is_standard);
        }
    }
    return columns;
}

void add_columns(Frame& frame, AttributeSet attributes, std::span<const CustomColumn> custom) {
    frame.for_each_slot([&](Attribute attribute, auto& slot) {
        if (attributes.has(attribute)) frame.add_slot(attribute, slot);
    });
    for (const CustomColumn& column : custom) {
        with_stored_type(column.type, [&]<class T>(T /*zero*/) {
            frame.add_column<T>(column.name, column.width, column.is_standard);
        });
    }
}

void take_snapshot(SnapshotRequest request, std::size_t window_rows, Frame& frame) {
    // A writer reads all of a 64-bit column to choose its stored type, so such a frame must be whole.
    const bool can_stream =
        std::ranges::all_of(request.custom, [](const CustomColumn& column) { return size_of(column.type) == 4; });
    const AttributeSet attributes = request.attributes;
    const std::vector<CustomColumn> custom = request.custom;
    RowCopier copier(std::move(request));
    frame.count = copier.count();
    std::size_t custom_values = 0;
    for (const CustomColumn& column : custom) custom_values += column.width;
    // The standard attributes are about 16 values a row, so a window takes about the same memory with custom ones.
    window_rows = chunk_count(window_rows, 1 + custom_values / 16);
    frame.window_rows = can_stream && frame.count > window_rows ? window_rows : 0;
    add_columns(frame, attributes, custom);
    if (frame.window_rows == 0) return copier.copy(0, frame.count, frame);
    frame.load_window = [copier = std::move(copier), window = frame](std::size_t first, std::size_t end,
                                                                     std::string_view only) {
        Frame wanted = window;
        wanted.for_each_slot([&](Attribute attribute, auto& slot) {
            if (!only.empty() && name_of(attribute) != only) slot = {};
        });
        copier.copy(first, end, wanted, only);
    };
}

}  // namespace mote
