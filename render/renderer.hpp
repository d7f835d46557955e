#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "render/guides.hpp"
#include "render/lights/light.hpp"
#include "render/looks/look.hpp"
#include "render/progress.hpp"
#include "render/surfaces/animated_shape.hpp"

namespace mote {

/// The part of a scene that decides how its frames look.
struct RenderSetup {
    /// A named look and the emitters whose particles it draws.
    struct LookAssignment {
        std::string name;
        std::shared_ptr<const Look> look;
        EmitterSet emitters;
    };
    /// A named light.
    struct NamedLight {
        std::string name;
        std::shared_ptr<const Light> light;
    };
    /// A plane or a collider. Even one that does not show ends the streaks of the particles that it stops.
    struct Obstacle {
        std::string name;
        std::shared_ptr<const AnimatedShape> animated_shape;
        Appearance appearance;
        EmitterSet emitters;
        bool is_container = false;

        /// True if it shows and has an inside, into which the surface of a liquid can reach.
        bool is_wall() const;
    };

    std::optional<Camera> camera;
    RenderSettings settings;
    std::vector<std::string> emitter_names;
    std::vector<NamedLight> lights;
    std::vector<LookAssignment> looks;
    std::vector<Obstacle> obstacles;  ///< These are in the order of the scene's planes and colliders.
    std::vector<Guide> guides;

    /// Returns the attributes that `render` reads from a frame.
    AttributeSet attributes(const AovSet& layers) const;
    /// Returns the names that ObjectIndex counts: the emitters, one for particles of no known emitter, the obstacles,
    /// and the looks. What cannot show has an empty name.
    std::vector<std::string> object_names() const;
    /// Returns the bodies of the obstacles that are walls.
    std::vector<const CollisionBody*> walls() const;
    /// Throws Error if the images do not fit the memory limit.
    void check_size(const AovSet& layers) const;
    /// Reduces the width and height to a quarter, and lowers the samples and the shadow resolution.
    void reduce_to_preview();
};

/// The textures painted on colliders, by collider index.
using PaintTextures = std::map<std::uint32_t, const Bitmap*>;

/// Renders one frame. Throws Error if the setup has no camera, or a pixel is not finite.
Image render(const RenderSetup& setup, const Frame& frame, const AovSet& layers,
             const PaintTextures& paint_textures = {}, const ProgressHandler& progress = {});

}  // namespace mote
