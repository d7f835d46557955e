#include "render/looks/grid_file.hpp"
#include "render/looks/look.hpp"
#include "render/metaballs/meshing.hpp"
#include "render/metaballs/metaball_surface.hpp"
#include "render/surfaces/moving_mesh.hpp"
#include "render/surfaces/scenery.hpp"

namespace mote {
namespace {

using LevelSetFile = GridFile<std::unique_ptr<const Scenery>>;

LevelSetFile::Load level_set_loader(const SceneContext& scene) {
    return [load = scene.load_level_set](const std::filesystem::path& path, const std::string& grid) {
        return std::make_unique<const Scenery>(Body{Shell{load(path, grid), true}, Trajectory(Transform{})});
    };
}

class SurfaceLook : public Look {
public:
    void declare(Fields& fields) override {
        metaballs_.declare(fields);
        fields.add("material", material_, "Its colour and emission are multiplied by the particles' blended colours.");
        fields.add("voxel_size", voxel_size_, "m", {.low = 1e-5, .high = 1e5},
                   "Meshes it first, as the `mesh` output does. For glass of many particles that is much faster.");
        meshing_.declare(fields);
        file_.declare(fields, "A VDB level set to draw instead of particles; with `####`, one a frame.",
                      level_set_loader, {"kernel", "support", "threshold", "emitters", "voxel_size"});
    }

    bool needs_light() const override { return material_.emission == Color::grey(0); }
    Shading shading() const override { return Shading::surface; }

    AttributeSet attributes() const override {
        return file_ ? AttributeSet() : AttributeSet{Attribute::position, Attribute::radius, Attribute::color};
    }
    bool reads_sequence() const override { return file_ && file_.is_sequence(); }
    void check(int frame) const override { file_.at(frame); }

    void add_to(Stage& stage, const EmitterSet& emitters, Plane plane) const override {
        if (file_)
            return stage.props.push_back({(*file_.at(stage.frame.number))->during(stage.exposure), material_, plane});
        if (voxel_size_) {
            const double half_shutter = stage.exposure.half_shutter();
            const Balls::Extras extras{.colors = true, .velocities = stage.layers.motion || half_shutter > 0};
            ShadedMesh mesh = meshing_.mesh_of(Balls(stage.frame, emitters, metaballs_, extras), *voxel_size_);
            if (!mesh.triangles.empty())
                stage.props.push_back({make_moving_mesh(std::move(mesh), half_shutter), material_, plane});
            return;
        }
        Balls balls(stage.frame, emitters, metaballs_,
                    {.colors = true, .velocities = stage.layers.motion, .half_shutter = stage.exposure.half_shutter()});
        if (!balls.bounds().is_empty())
            stage.props.push_back({std::make_shared<MetaballSurface>(std::move(balls)), material_, plane});
    }

private:
    MetaballSettings metaballs_;
    std::optional<double> voxel_size_;
    Meshing meshing_;
    Material material_;
    LevelSetFile file_;
};

}  // namespace

Type<Look> surface_look_type() {
    return {"surface", "The ray-marched metaball surface, lit and shadowed.", make_default<Look, SurfaceLook>};
}

}  // namespace mote
