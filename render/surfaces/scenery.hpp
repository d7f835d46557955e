#pragma once

#include <memory>

#include "core/geometry/body.hpp"
#include "render/camera.hpp"
#include "render/surfaces/visible.hpp"

namespace mote {

/// A body as rays meet it. Meshes are shaded smooth, except across creases.
class Scenery {
public:
    explicit Scenery(Body body) : body_(std::move(body)) {}

    /// The scenery outlives the result, as does the `paint` in a mesh's UVs.
    std::shared_ptr<const Visible> during(const Exposure& exposure, const Bitmap* paint = nullptr) const;

    struct ShadedStage;

private:
    Body body_;
    Recent<ShadedStage> stages_;
};

}  // namespace mote
