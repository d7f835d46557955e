#pragma once

#include <memory>

#include "core/geometry/body.hpp"
#include "render/camera.hpp"
#include "render/surfaces/visible.hpp"

namespace mote {

/// A body as rays meet it. Meshes are shaded smooth, except across creases.
class Scenery {
public:
    /// `twin` is null, or has the same mesh, whose normals the two then share.
    explicit Scenery(Body body, const Scenery* twin = nullptr);

    /// The scenery outlives the result, as does the `paint` in a mesh's UVs.
    std::shared_ptr<const Visible> during(const Exposure& exposure, const Bitmap* paint = nullptr) const;

    struct ShadedStage;

private:
    Body body_;
    std::shared_ptr<const Recent<ShadedStage>> stages_;
};

}  // namespace mote
