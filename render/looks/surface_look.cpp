#include "render/looks/grid_file.hpp"
#include "render/looks/look.hpp"
#include "render/metaballs/metaball_surface.hpp"
#include "render/surfaces/animated_shape.hpp"
#include "render/surfaces/deforming_mesh.hpp"
#include "volumes/metaball_mesher.hpp"

namespace mote {
namespace {

std::unique_ptr<const AnimatedShape> load_level_set(AssetResolver& assets, const std::filesystem::path& path,
                                                    const std::string& grid, const Placement& placement) {
    return std::make_unique<const AnimatedShape>(
        CollisionBody{MeshGeometry{assets.level_set(path, grid), true}, Trajectory(Transform::of(placement))});
}

class SurfaceLook : public Look {
public:
    void declare(Fields& fields) override {
        metaballs_.declare(fields);
        fields.add("material", material_, "Its colour and emission are multiplied by the particles' blended colours.");
        fields.add("voxel_size", voxel_size_, units::metres, {.low = 1e-5, .high = 1e5},
                   "Meshes it first, as the `mesh` output does. For glass of many particles that is much faster.");
        mesher_.declare(fields);
        file_.declare(fields, "A VDB level set to draw instead of particles; with `####`, one a frame.",
                      {"kernel", "support", "threshold", "emitters", "voxel_size"});
        fields.rule([](const Fields::ParsedMap& parsed) {
            if (parsed.has("material") && parsed.map.find("material")->find("texture") != nullptr)
                parsed.fail("material",
                            "cannot have a 'texture', because a surface of particles or of a level set has no UVs");
        });
    }

    bool needs_light() const override { return material_.emission == Color::grey(0); }
    Shading shading() const override { return Shading::surface; }

    AttributeSet attributes() const override {
        return file_ ? AttributeSet() : AttributeSet{Attribute::position, Attribute::radius, Attribute::color};
    }
    bool reads_sequence() const override { return file_ && file_.is_sequence(); }
    void check(int frame) const override { file_.at(frame); }

    void add_to(RenderScene& scene, const EmitterSet& emitters, const MatteSource& matte) const override {
        if (file_) {
            if (const auto shape = file_.at(scene.frame.number))
                scene.pending_instances.push_back({(*shape)->shape_during(scene.shutter), &material_, matte});
            return;
        }
        const auto walls =
            metaballs_.kernel == KernelType::liquid ? scene.find_walls() : std::vector<const CollisionBody*>();
        if (voxel_size_) {
            const double half_shutter = scene.shutter.half_shutter();
            const MetaballSet::Options options{
                .colors = true, .velocities = scene.layers.motion || half_shutter > 0, .walls = walls};
            ShadedMesh mesh = mesher_.mesh_of(MetaballSet(scene.frame, emitters, metaballs_, options), *voxel_size_);
            if (!mesh.triangles.empty())
                scene.pending_instances.push_back(
                    {make_deforming_mesh(std::move(mesh), half_shutter), &material_, matte});
            return;
        }
        MetaballSet balls(scene.frame, emitters, metaballs_,
                          {.colors = true,
                           .velocities = scene.layers.motion,
                           .half_shutter = scene.shutter.half_shutter(),
                           .walls = walls});
        if (!balls.bounds().is_empty())
            scene.pending_instances.push_back({std::make_shared<MetaballSurface>(std::move(balls)), &material_, matte});
    }

private:
    MetaballSettings metaballs_;
    std::optional<double> voxel_size_;
    MetaballMesher mesher_;
    Material material_;
    GridFile<std::unique_ptr<const AnimatedShape>> file_{load_level_set};
};

}  // namespace

TypeEntry<Look> surface_look_type() {
    return {"surface", "The ray-marched metaball surface, lit and shadowed.", make_default<Look, SurfaceLook>};
}

}  // namespace mote
