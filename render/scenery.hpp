#pragma once

#include <memory>

#include "core/geometry/body.hpp"
#include "render/camera.hpp"
#include "render/visible.hpp"

namespace mote {

/// A body as rays meet it. Meshes are shaded smooth, except across creases.
class Scenery {
public:
    explicit Scenery(Body body) : body_(std::move(body)) {}

    /// The scenery outlives the result.
    std::shared_ptr<const Visible> during(const Exposure& exposure) const;

    struct ShadedStage;

private:
    Body body_;
    Recent<ShadedStage> stages_;
};

}  // namespace mote
