#include "core/error.hpp"
#include "core/shapes/shape.hpp"

namespace mote {

using MeshFile = std::shared_ptr<const TriangleMesh>;

template <>
struct Spelling<MeshFile> {
    static MeshFile read(const Node& node, const Reading& reading) {
        const std::filesystem::path path = node.where.source->folder / Spelling<std::string>::read(node, reading);
        try {
            return reading.scene.load_mesh(path);
        } catch (const Error& error) {
            reading.fail(node.where, fmt::format("cannot be used: {}", error.what()));
        }
    }
    static std::string kind() { return "path"; }
    static std::string show(const MeshFile& /*value*/) { return ""; }
};

namespace {

class MeshShape : public Shape {
public:
    void declare(Fields& fields) override {
        fields.add("file", mesh_, "An OBJ or STL file, relative to the scene file.").required();
    }

    bool can_collide() const override { return true; }
    Body body(const Pose& pose) const override { return Shell{std::make_shared<TriangleTree>(*mesh_, pose)}; }

private:
    MeshFile mesh_;
};

}  // namespace

Type<Shape> mesh_type() {
    return {
        "mesh",
        "Triangles in the file's own coordinates, open or closed. Colliders only: it stops particles from both sides.",
        make_default<Shape, MeshShape>};
}

}  // namespace mote
