#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/frame.hpp"
#include "core/params/registry.hpp"
#include "render/camera.hpp"
#include "render/material.hpp"
#include "render/tile.hpp"
#include "render/visible.hpp"

namespace mote {

/// Something opaque that is ray traced.
struct Prop {
    std::shared_ptr<const Visible> geometry;
    std::optional<Material> material;  ///< None for a holdout.
};

/// Particles that are drawn over the ray-traced picture, a tile at a time.
class Sprites {
public:
    virtual ~Sprites() = default;
    virtual void draw(Tile& tile) const = 0;
};

/// All that one frame shows.
struct Stage {
    std::vector<Prop> props;
    std::vector<std::unique_ptr<const Sprites>> sprites;
};

/// A way to draw particles.
class Look {
public:
    virtual ~Look() = default;
    virtual void declare(Fields& fields) = 0;

    virtual bool needs_light() const { return false; }
    /// What it reads of a frame, besides the velocities for motion blur.
    virtual AttributeSet attributes() const = 0;
    /// The frame, the emitters and the exposure outlive the stage.
    virtual void add_to(Stage& stage, const Frame& frame, const EmitterSet& emitters,
                        const Exposure& exposure) const = 0;
};

Type<Look> points_look_type();
Type<Look> surface_look_type();

inline std::vector<Type<Look>> look_types() { return {points_look_type(), surface_look_type()}; }

}  // namespace mote
