// The shapes that come from files and are made of triangles.

#include <mutex>

#include "core/error.hpp"
#include "core/params/object_choice.hpp"
#include "core/shapes/mesh_solid.hpp"

namespace mote {
namespace {

class TriangulatedShape : public Shape {
public:
    /// The solid is made on first use, since a collider needs none of it.
    const SolidShape* solid() const override {
        std::call_once(solid_once_, [this] { first_ = solid_at(0); });
        return first_.get();
    }
    bool deforms() const override { return meshes->deforms(); }
    std::shared_ptr<const SolidShape> solid_at(double time) const override {
        return std::make_shared<MeshSolid>(*meshes, time);
    }

    bool is_absent_at(double time) const override {
        return meshes->changes_topology() && !MeshSolid(*meshes, time).has_area();
    }

    void require_inside() const override {
        if (const std::size_t open_edges = meshes->interior().open_edges(); open_edges > 0)
            throw Error("{}: is not closed ({} edges border a hole), so it has no inside", file.path.string(),
                        open_edges);
        if (!deforms() && meshes->sampling_data_at(0)->volume == 0)
            throw Error("{}: encloses no volume", file.path.string());
    }

    ShapePtr vertices() const override { return make_connected_points(ClothTopology::of_mesh(meshes->mesh())); }

protected:
    InputFile file;
    std::shared_ptr<const MeshSequence> meshes;

private:
    mutable std::once_flag solid_once_;
    mutable std::shared_ptr<const SolidShape> first_;
};

class MeshShape : public TriangulatedShape {
public:
    void declare(Fields& fields) override {
        fields
            .add("file", file,
                 "An OBJ, PLY, STL, Houdini, Alembic, USD or glTF file. With `####` in its name, a sequence.")
            .required();
        choice_.declare(fields);
        fields.on_load([this](const Fields::LoadContext& loading) {
            loading.open("file", [&] { meshes = loading.assets->mesh(file, choice_); });
        });
    }

    bool emits_from_surface() const override { return true; }
    std::optional<Geometry> geometry() const override { return MeshGeometry{meshes, false}; }

private:
    ObjectChoice choice_;
};

class LevelSetShape : public TriangulatedShape {
public:
    void declare(Fields& fields) override {
        fields.add("file", file, "A VDB file.").required();
        fields.add("grid", grid_, "The level set's name; by default `surface`, or else the only one.");
        fields.on_load([this](const Fields::LoadContext& loading) {
            loading.open("file", [&] { meshes = loading.assets->level_set(file.path, grid_); });
            if (!meshes->mesh().has_area()) loading.fail("file", "holds a level set without a surface");
        });
    }

    std::optional<Geometry> geometry() const override { return MeshGeometry{meshes, true}; }

private:
    std::string grid_;
};

}  // namespace

TypeEntry<Shape> mesh_type() {
    return {"mesh",
            "Triangles in the file's own coordinates. As a collider it stops particles from both sides; as a volume or "
            "a region it must be closed.",
            make_default<Shape, MeshShape>};
}

TypeEntry<Shape> vdb_type() {
    return {"vdb", "The solid inside a level set, in the file's own coordinates.", make_default<Shape, LevelSetShape>};
}

}  // namespace mote
