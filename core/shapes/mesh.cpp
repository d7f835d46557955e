#include "core/shapes/shape.hpp"

namespace mote {
namespace {

class MeshShape : public Shape {
public:
    void declare(Fields& fields) override {
        fields.add("file", file_, "An OBJ or STL file, relative to the scene file.").required();
        fields.rule([this](const Fields::Given& given) {
            given.load("file", [&] { mesh_ = given.reading.scene.load_mesh(file_.path); });
        });
    }

    bool can_collide() const override { return true; }
    Body body(const Pose& pose) const override { return Shell{std::make_shared<TriangleTree>(*mesh_, pose)}; }

private:
    InputFile file_;
    std::shared_ptr<const TriangleMesh> mesh_;
};

}  // namespace

Type<Shape> mesh_type() {
    return {
        "mesh",
        "Triangles in the file's own coordinates, open or closed. Colliders only: it stops particles from both sides.",
        make_default<Shape, MeshShape>};
}

}  // namespace mote
