#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "render/guides.hpp"
#include "render/lights/light.hpp"
#include "render/looks/look.hpp"
#include "render/surfaces/animated_shape.hpp"

namespace mote {

/// The part of a scene that decides how its frames look.
struct RenderSetup {
    struct LookAssignment {
        std::string name;
        std::shared_ptr<const Look> look;
        EmitterSet emitters;
    };
    struct ColliderInstance {
        std::shared_ptr<const AnimatedShape> animated_shape;
        std::optional<Material> material;  ///< None for a holdout.
        std::uint32_t collider;            ///< Its place among the planes and colliders.
    };

    std::optional<Camera> camera;
    RenderSettings settings;
    std::vector<std::shared_ptr<const Light>> lights;
    std::vector<LookAssignment> looks;
    std::vector<ColliderInstance> collider_instances;
    std::vector<Guide> guides;

    /// What `render` reads of a frame.
    AttributeSet attributes(const AovSet& layers) const;
    /// Throws Error if its pictures do not fit the memory limit.
    void check_size(const AovSet& layers) const;
    /// A quarter of the width and height, with few samples.
    void reduce_to_preview();
};

/// What has been painted on obstacles, by their places.
using PaintTextures = std::map<std::uint32_t, const Bitmap*>;

/// Throws Error if the studio has no camera, or a pixel is not finite.
Image render(const RenderSetup& setup, const Frame& frame, const AovSet& layers,
             const PaintTextures& paint_textures = {});

}  // namespace mote
