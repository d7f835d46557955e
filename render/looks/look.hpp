#pragma once

#include <vector>

#include "core/params/registry.hpp"
#include "render/render_scene.hpp"

namespace mote {

/// A way to draw particles.
class Look {
public:
    virtual ~Look() = default;
    virtual void declare(Fields& fields) = 0;

    virtual bool needs_light() const { return false; }
    /// What lights make of it.
    enum class Shading { none, scattering, surface };
    virtual Shading shading() const = 0;

    /// What it reads of a frame, besides the velocities for motion.
    virtual AttributeSet attributes() const = 0;
    virtual bool reads_sequence() const { return false; }
    /// Throws Error if a file that it needs for a frame cannot be read.
    virtual void check(int /*frame*/) const {}
    /// The look and the emitters outlive the stage.
    virtual void add_to(RenderScene& scene, const EmitterSet& emitters, LayerIndex layer) const = 0;
};

TypeEntry<Look> points_look_type();
TypeEntry<Look> billboards_look_type();
TypeEntry<Look> surface_look_type();
TypeEntry<Look> volume_look_type();
TypeEntry<Look> cloth_look_type();

inline std::vector<TypeEntry<Look>> look_types() {
    return {points_look_type(), billboards_look_type(), surface_look_type(), volume_look_type(), cloth_look_type()};
}

}  // namespace mote
