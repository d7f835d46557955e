#pragma once

#include <vector>

#include "core/params/registry.hpp"
#include "render/render_scene.hpp"

namespace mote {

/// A way to draw particles, such as points, a surface or a volume. It adds their geometry to each frame's RenderScene.
class Look {
public:
    virtual ~Look() = default;
    virtual void declare(Fields& fields) = 0;

    virtual bool needs_light() const { return false; }
    /// What a look draws, and so how lights affect it.
    enum class Shading { unlit_sprites, lit_sprites, volume, surface };
    virtual Shading shading() const = 0;

    /// The attributes that the look reads from a frame, besides the velocities for motion blur and motion vectors.
    virtual AttributeSet attributes() const = 0;
    bool draws_sprites() const { return shading() == Shading::unlit_sprites || shading() == Shading::lit_sprites; }
    bool draws_particles() const { return attributes().has(Attribute::position); }
    /// True if it blurs each particle into a streak, which must end where the particle's path does.
    virtual bool draws_streaks() const { return draws_particles() && shading() != Shading::surface; }
    /// Returns the gas that it draws, if any.
    virtual std::optional<std::size_t> gas() const { return std::nullopt; }

    /// The meshes that an `instances` look draws, and how it turns them.
    struct Instancing {
        std::vector<std::shared_ptr<const MeshSequence>> meshes;
        bool follows_velocity;
    };
    virtual std::optional<Instancing> instancing() const { return std::nullopt; }

    virtual bool reads_sequence() const { return false; }
    /// Throws Error if a file that it needs for a frame cannot be read.
    virtual void check(int /*frame*/) const {}
    /// The look and `emitters` must outlive `scene`.
    virtual void add_to(RenderScene& scene, const EmitterSet& emitters, const MatteSource& matte) const = 0;
};

TypeEntry<Look> points_look_type();
TypeEntry<Look> billboards_look_type();
TypeEntry<Look> surface_look_type();
TypeEntry<Look> volume_look_type();
TypeEntry<Look> cloth_look_type();
TypeEntry<Look> instances_look_type();

/// Returns the look of a gas in a scene without `looks`. `scale` is that of its effect.
std::shared_ptr<Look> make_default_gas_look(std::size_t gas, double scale);

inline std::vector<TypeEntry<Look>> look_types() {
    return {points_look_type(), billboards_look_type(), surface_look_type(),
            volume_look_type(), cloth_look_type(),      instances_look_type()};
}

}  // namespace mote
