#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfRgbaFile.h>
#include <OpenEXR/ImfStandardAttributes.h>

#include <cstring>

#include "core/runtime/parallel.hpp"
#include "io/files/input_file.hpp"
#include "io/files/staged_file.hpp"
#include "io/images/bitmap_file.hpp"
#include "io/images/exr_writer.hpp"
#include "io/images/half_float.hpp"
#include "io/images/image_file.hpp"
#include "io/images/png_writer.hpp"
#include "io/meshes/mesh_file.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

double area_of(const TriangleMesh& mesh) {
    double area = 0;
    for (const auto& [a, b, c] : mesh.triangles)
        area += length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
    return area;
}

template <class T>
std::string bytes_of(const T& value) {
    std::string bytes(sizeof value, '\0');
    std::memcpy(bytes.data(), &value, sizeof value);
    return bytes;
}

TEST(Obj, ReadsWhatExportersWrite) {
    EXPECT_DOUBLE_EQ(area_of(parse_obj(cube_obj, "m")), 6);
    const std::string decorated =
        "\xEF\xBB\xBF# note\r\nmtllib a.mtl\r\nv 0 0 0 1 0 0\r\nv\t2 0 0\r\nv 0 +2e0 0 # top\r\nvt 0 0\r\nf -3/1/1 "
        "\\\r\n -2//1 -1/1\r\nl 1 2";
    EXPECT_DOUBLE_EQ(area_of(parse_obj(decorated, "m")), 2);
}

TEST(Obj, SplitsConcaveFacesInsideTheirOutline) {
    const std::string u_shape = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
    EXPECT_DOUBLE_EQ(area_of(parse_obj(u_shape + "f 1 2 3 4 5 6 7 8", "m")), 7);
    EXPECT_DOUBLE_EQ(area_of(parse_obj(u_shape + "f 6 5 4 3 2 1 8 7", "m")), 7);
    const std::string frame =
        "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 2 1 0\nv 2 2 0\nv 1 2 0\nf 1 2 3 4 1 5 8 7 6 5";
    EXPECT_DOUBLE_EQ(area_of(parse_obj(frame, "m")), 8);
}

TEST(Obj, NamesTheLineOfAFault) {
    for (const auto& [text, message] :
         FileMap{{"v 0 0 0\nv 1 nan 0", "m:2: 'nan' is not a finite number"},
                 {"v 0,5 0 0", "m:1: '0,5' is not a finite number"},
                 {"v 0 0", "m:1: a vertex needs three coordinates"},
                 {"v 0 0 0\nf 1 1 4", "m:2: a face names vertex 4, but there are only 1"},
                 {"v 0 0 0\nf 1 0 1", "m:2: '0' names no vertex"},
                 {"v 0 0 0\nf 1 -2 1", "m:2: '-2' names no vertex"},
                 {"v 0 0 0\n\nf 1 1", "m:3: a face needs from 3 to 10000 corners, not 2"}}) {
        EXPECT_EQ(error_of([obj = text] { parse_obj(obj, "m"); }), message);
    }
}

TEST(Stl, ReadsTextAndBinaryAndRefusesHalfAFile) {
    const std::string text =
        "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 "
        "0\nendloop\nendfacet\nendsolid a\n";
    std::string binary = "solid, but binary";
    binary.resize(80, ' ');
    binary += bytes_of(std::uint32_t{1}) + bytes_of(std::array<float, 12>{0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0}) + "  ";
    for (const std::string& stl : {text, binary}) {
        EXPECT_DOUBLE_EQ(area_of(parse_stl(stl, "m")), 3);
        EXPECT_TRUE(contains(error_of([&] { parse_stl(stl.substr(0, stl.size() - 12), "m"); }), "m: is truncated"));
    }
    EXPECT_TRUE(contains(error_of([&] { parse_stl(binary.replace(80, 3, "\xFF\xFF\xFF"), "m"); }),
                         "promises 16777215 triangles and holds 1"));
}

TEST(Gltf, PlacesMeshesByTheirNodesAndRefusesBrokenOnes) {
    const std::string buffer = bytes_of(std::array<float, 12>{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}) +
                               bytes_of(std::array<std::uint16_t, 4>{0, 1, 2, 3});
    const auto json = [](const std::string& uri, int vertices) {
        return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
            "nodes": [{"translation": [0, 0, 5], "children": [1]}, {"mesh": 0, "scale": [2, 3, 1], "rotation": [0, 0, 1, 0]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 5}]}],
            "bufferViews": [{"buffer": 0, "byteLength": 56}], "buffers": [{"byteLength": 56)" +
               uri + R"(}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": )" +
               std::to_string(vertices) + R"(},
                          {"bufferView": 0, "byteOffset": 48, "componentType": 5123, "type": "SCALAR", "count": 4}]})";
    };
    const auto glb = [&](int vertices) {
        std::string text = json("", vertices);
        text.resize(1024, ' ');
        return "glTF" + bytes_of(std::array<std::uint32_t, 3>{2, 1108, 1024}) + "JSON" + text +
               bytes_of(std::array<std::uint32_t, 2>{56, 0x4E4942}) + buffer;
    };
    const TempFolder folder;
    folder.write("m.bin", buffer);
    for (const auto& path : {folder.write("m.gltf", json(R"(, "uri": "m.bin")", 4)), folder.write("m.glb", glb(4))}) {
        const TriangleMesh mesh = read_mesh(path);
        EXPECT_DOUBLE_EQ(area_of(mesh), 6);
        EXPECT_TRUE(is_near(mesh.vertices[3], {-2, -3, 5}, 1e-12));
    }
    EXPECT_TRUE(contains(error_of([&] { read_mesh(folder.write("m.glb", glb(3))); }), "m.glb: a face names vertex 3"));
    EXPECT_TRUE(contains(error_of([&] { read_mesh(folder.write("m.glb", glb(9))); }), "m.glb: is truncated"));
    EXPECT_TRUE(contains(error_of([&] { read_mesh(folder.write("m.glb", glb(4).substr(0, 900))); }),
                         "m.glb: is not a readable glTF file"));
}

TEST(PlyMesh, ReadsTextAndBothByteOrdersAndRefusesHalfAFile) {
    const auto header = [](const char* format) {
        return fmt::format(
            "ply\r\nformat {} 1.0\r\nelement vertex 4\r\nproperty short x\r\nproperty int8 y\r\nproperty uchar z\r\n"
            "element face 1\r\nproperty list uchar uchar vertex_index\r\nend_header\r\n",
            format);
    };
    using namespace std::string_literals;
    const std::string face = "\4\0\1\2\3"s;
    for (const std::string& ply : {header("ascii") + "0 0 0\r\n256 0 0\n256 -2 0\n0 -2 0\n4 0 1 2 3",
                                   header("binary_little_endian") + "\0\0\0\0\0\1\0\0\0\1\xFE\0\0\0\xFE\0"s + face,
                                   header("binary_big_endian") + "\0\0\0\0\1\0\0\0\1\0\xFE\0\0\0\xFE\0"s + face}) {
        EXPECT_DOUBLE_EQ(area_of(parse_ply_mesh(ply, "m")), 512);
        EXPECT_TRUE(contains(error_of([&] { parse_ply_mesh(ply.substr(0, ply.size() - 2), "m"); }), "m: is truncated"));
        EXPECT_TRUE(contains(error_of([&] { parse_ply_mesh(ply.substr(0, ply.size() - 1) + "9", "m"); }),
                             "m: face 0 names vertex"));
    }
}

TEST(PlyMesh, HasItsUvsUnlessTheyAreBroken) {
    const auto triangle = [](const std::string& last_v) {
        return parse_ply_mesh(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
            "property float s\nproperty float t\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
            "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 " +
                last_v + "\n3 0 1 2\n",
            "m");
    };
    EXPECT_EQ(triangle("0.5").uvs.at(0)[2], (Uv{0, 0.5F}));
    EXPECT_TRUE(triangle("1e30").uvs.empty());
}

TEST(StagedFile, ReplacesTheTargetOnlyOnCommit) {
    const TempFolder folder;
    const auto target = folder.write("out/a", "old");
    {
        StagedFile abandoned(target, folder.path() / "out/.mote");
        abandoned.write("new");
    }
    {
        StagedFile with_hole(target, folder.path() / "out/.mote");
        with_hole.write("new", 8);
        EXPECT_TRUE(contains(error_of([&] { with_hole.commit(); }), target.string()));
    }
    EXPECT_EQ(folder.files("out"), (FileMap{{"a", "old"}}));

    StagedFile file(target, folder.path() / "out/.mote");
    file.write("w", 2);
    file.write("ne");
    file.commit();
    EXPECT_EQ(folder.files("out"), (FileMap{{"a", "new"}}));
}

TEST(Ply, HoldsEveryAttributeOrTheChosenOnes) {
    const TempFolder folder;
    run_scene(folder, R"(time: {frames: [7, 7]}
emitters:
  "a\nend_header": {burst: 1, position: [1, 2, 3], velocity: [4, 5, 6], radius: 7, color: [8, 9, 10], opacity: 0.5, mass: 11}
  b: {burst: 1, lifetime: 3}
outputs:
  all: {type: points, path: all.ply, emitters: ["a\nend_header"]}
  few: {type: points, path: few.ply, attributes: [life, id], emitters: [b]})");
    const std::string start =
        "ply\nformat binary_little_endian 1.0\ncomment frame 7\ncomment fps 24\ncomment emitter 0 a%0Aend%5Fheader\n"
        "comment emitter 1 b\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n";
    const FileMap files = folder.files("out");
    EXPECT_EQ(files.at("few.ply"), start + "property int id\nproperty float life\nend_header\n" + bytes_of(Vec3f{}) +
                                       bytes_of(1) + bytes_of(3.0F));
    EXPECT_EQ(
        files.at("all.ply"),
        start +
            "property float vx\nproperty float vy\nproperty float vz\nproperty float radius\nproperty float red\n"
            "property float green\nproperty float blue\nproperty float alpha\nproperty int id\nproperty int emitter\n"
            "property float age\nproperty float life\nproperty float mass\nproperty float angle\nend_header\n" +
            bytes_of(std::array<float, 17>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0.5, 0, 0, 0, 1e9, 11, 0}));
}

TEST(Exr, HoldsThePictureAndTheCamera) {
    const TempFolder folder;
    run_scene(folder, R"(time: {fps: 24000/1001, frames: [0, 0]}
emitters: {a: {burst: 1, position: [1, 0.6, 0], radius: 0.1, color: [1e9, 0.5, 0]}}
camera: {position: [0, 0, 5], resolution: [360, 240]}
outputs: {image: {path: half.exr}, full: {type: image, path: float.exr, precision: float, compression: zip, layers: [depth]}})");

    Imf::RgbaInputFile half_file((folder.path() / "out/half.exr").c_str());
    std::vector<Imf::Rgba> pixels(std::size_t{360} * 240);
    half_file.setFrameBuffer(pixels.data(), 1, 360);
    half_file.readPixels(0, 239);
    const Imf::Rgba pixel = pixels[60 * 360 + 280];
    EXPECT_TRUE(is_near(Vec3f{pixel.r, pixel.g, pixel.a}, {65504, 0.5, 0}, 0));

    const Imf::Header& header = half_file.header();
    EXPECT_EQ(header.compression(), Imf::PIZ_COMPRESSION);
    EXPECT_EQ(header.channels().findChannel("Z"), nullptr);
    EXPECT_EQ(Imf::framesPerSecond(header).d, 1001U);
    EXPECT_EQ(Imf::chromaticities(header).red.x, 0.64F);
    const Imath::V3f in_camera = Imath::V3f(1, 0.6F, 0) * Imf::worldToCamera(header);
    const Imath::V3f in_picture = Imath::V3f(1, 0.6F, 0) * Imf::worldToNDC(header);
    EXPECT_TRUE(is_near(Vec3f{in_camera.x, in_camera.y, in_camera.z}, {1, 0.6, 5}, 1e-6));
    EXPECT_TRUE(is_near(Vec3f{in_picture.x, in_picture.y, 0}, {280.0 / 360, 0.25, 0}, 1e-6));

    const Imf::RgbaInputFile float_file((folder.path() / "out/float.exr").c_str());
    EXPECT_EQ(float_file.header().compression(), Imf::ZIP_COMPRESSION);
    for (const char* channel : {"R", "A", "Z"}) EXPECT_EQ(float_file.header().channels()[channel].type, Imf::FLOAT);
}

TEST(Exr, HalvesAreRoundedAsImathRoundsThem) {
    const auto half_of = [](std::uint16_t bits) { return static_cast<float>(half(half::FromBits, bits)); };
    for (std::uint16_t bits = 0; half_of(bits) < HALF_MAX; ++bits) {
        const float tie = (half_of(bits) + half_of(bits + 1)) / 2;
        for (const float sign : {1.0F, -1.0F}) {
            const Float4 values =
                Float4{half_of(bits), std::nextafter(tie, 0.0F), tie, std::nextafter(tie, 1e9F)} * sign;
            ASSERT_EQ(half_bits_of(values), (std::array{half(values[0]).bits(), half(values[1]).bits(),
                                                        half(values[2]).bits(), half(values[3]).bits()}));
        }
    }
}

TEST(Exr, EveryCompressionGivesTheSameBytesOnAnyNumberOfThreads) {
    const TempFolder folder;
    Bitmap bitmap = Bitmap::blank(37, 301);
    for (std::size_t i = 0; i < bitmap.pixels.size(); ++i)
        bitmap.pixels[i] = Float4{0.01F, 0.2F, -3, 0.001F} * static_cast<float>(i * i % 997);
    const auto bytes_on = [&](int threads, ExrCompression compression) {
        StagedFile file(folder.path() / "a.exr");
        with_threads(threads, [&] { write_exr(bitmap, {}, {ExrPrecision::half, compression}, file); });
        file.commit();
        return read_file(folder.path() / "a.exr");
    };
    for (std::size_t code = 0; code < choice_names(ExrCompression{}).size(); ++code) {
        const auto compression = static_cast<ExrCompression>(code);
        EXPECT_TRUE(bytes_on(1, compression) == bytes_on(3, compression)) << code;
    }
}

TEST(Png, LibpngReadsBackAPictureOfManyStrips) {
    DisplayImage picture{901, 700, 4, {}};
    for (std::size_t i = 0; i < std::size_t{901} * 700 * 4; ++i)
        picture.bytes.push_back(static_cast<std::uint8_t>(i / 5000 % 2 == 0 ? i / 40 : i * i / 7));
    std::vector<double> row(901);
    for (const bool prefer_speed : {false, true}) {
        const ImageFile::Part part = parse_png(encode_png(picture, prefer_speed)).parts.at(0);
        std::vector<std::uint8_t> bytes(picture.bytes.size());
        for (std::size_t channel = 0; channel < 4; ++channel)
            for (std::size_t y = 0; y < 700; ++y) {
                part.read_row(*part.find(std::string(1, "RGBA"[channel])), 0, static_cast<int>(y), row);
                for (std::size_t x = 0; x < row.size(); ++x)
                    bytes[4 * (901 * y + x) + channel] = static_cast<std::uint8_t>(std::lround(255 * row[x]));
            }
        EXPECT_TRUE(bytes == picture.bytes);
    }
}

}  // namespace
}  // namespace mote::test
