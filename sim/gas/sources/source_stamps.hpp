#pragma once

#include <map>
#include <memory>

#include "sim/gas/gas_settings.hpp"

namespace mote {

/// A tile's values that are all 0 until they are first written.
class LazyTile {
public:
    explicit operator bool() const { return values_ != nullptr; }
    const TileValues& read() const { return values_ ? *values_ : zero_tile; }
    TileValues& write() { return *(values_ ? values_ : values_ = std::make_unique<TileValues>()); }

private:
    std::unique_ptr<TileValues> values_;
};

/// How much of each of a tile's cells one source takes up in one step.
struct TileCoverage {
    LazyTile inside;  ///< The share of the cell that is inside the source.
    /// For a source that is thinner than a voxel, the volume of the air that has passed through it, in cells.
    LazyTile passed;
    std::array<LazyTile, 3> velocity;  ///< The source's own velocity, along the world's axes, if that is inherited.
};

using Coverage = std::map<TileKey, TileCoverage>;

/// What all sources together do to one tile in one step.
struct SourceStamp {
    /// One of the fields that the air carries.
    struct Carried {
        LazyTile level;  ///< The field is raised to at least this.
        LazyTile gain;   ///< This is added to it, as far as `ceiling`.
        float ceiling = 0;
    };

    std::array<Carried, carried_fields> carried;
    LazyTile expansion;
    LazyTile velocity_weight;
    std::array<LazyTile, 3> momentum;  ///< The weight × the imposed velocity, along the lattice's axes.
};

/// The stamps of a step. They are made before the tiles that they lie on.
class SourceStamps {
public:
    std::map<TileKey, SourceStamp> by_key;

    /// Must be called before the functions below.
    void index_by(const TileGrid& grid) {
        by_tile_.assign(grid.size(), &no_stamp);
        for (const auto& [key, stamp] : by_key) by_tile_[grid.find(key)] = &stamp;
    }

    const SourceStamp& at(std::int32_t tile) const { return tile != TileGrid::absent ? *by_tile_[tile] : no_stamp; }
    const SourceStamp& at(std::size_t tile) const { return *by_tile_[tile]; }

private:
    std::vector<const SourceStamp*> by_tile_;
    inline static const SourceStamp no_stamp{};
};

}  // namespace mote
