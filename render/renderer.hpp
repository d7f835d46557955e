#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/frame.hpp"
#include "core/image.hpp"
#include "render/looks/look.hpp"
#include "render/scenery.hpp"

namespace mote {

struct RenderSettings {
    int samples = 16;
    Color background = Color::grey(0);

    void declare(Fields& fields);
};

/// The part of a scene that decides how its frames look.
struct Studio {
    struct AppliedLook {
        std::shared_ptr<const Look> look;
        EmitterSet emitters;
    };

    struct SetPiece {
        std::shared_ptr<const Scenery> scenery;
        std::optional<Material> material;  ///< None for a holdout.
    };

    std::optional<Camera> camera;
    RenderSettings settings;
    std::vector<std::shared_ptr<const Light>> lights;
    std::vector<AppliedLook> looks;
    std::vector<SetPiece> set;

    /// What `render` reads of a frame.
    AttributeSet attributes() const;
};

/// Throws Error if the studio has no camera, or a pixel is not finite.
Image render(const Studio& studio, const Frame& frame, bool with_depth);

}  // namespace mote
