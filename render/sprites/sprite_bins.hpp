#pragma once

#include "render/film/data_layers.hpp"
#include "render/film/tile_bins.hpp"
#include "render/sprites/fragment.hpp"

namespace mote {

/// A frame's sprites, by tile.
class SpriteBins {
public:
    explicit SpriteBins(const Stage& stage);

    /// How many passes a tile takes if any of its fragments asks for them.
    int passes() const { return passes_; }

    /// Replaces `fragments` with a tile's, from far to near, and then by look and id.
    void gather(const Tile& tile, std::vector<Fragment>& fragments) const;
    void mark(const Tile& tile, DataLayers& layers) const;

private:
    void add_fragments(std::size_t set, std::uint32_t particle, std::vector<Fragment>& fragments) const;

    const Stage& stage_;
    bool needs_order_;
    int passes_ = 1;
    std::vector<TileBins> bins_;
};

}  // namespace mote
