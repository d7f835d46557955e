// Choosing among a VDB's grids, and files that are foreign or damaged.

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/points/PointAttribute.h>
#include <openvdb/points/PointConversion.h>

#include <fstream>
#include <sstream>

#include "io/files/input_file.hpp"
#include "io/vdb/vdb.hpp"
#include "io/vdb/vdb_file.hpp"
#include "shot/compare/comparison.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// A cube of one value, 2 m wide about the origin.
template <class Grid = openvdb::FloatGrid>
typename Grid::Ptr even_grid(const std::string& name, const typename Grid::ValueType& value, bool is_active = true) {
    initialize_openvdb();
    auto grid = Grid::create();
    grid->setName(name);
    grid->setTransform(openvdb::math::Transform::createLinearTransform(0.1));
    grid->denseFill({openvdb::Coord(-10), openvdb::Coord(9)}, value, is_active);
    return grid;
}

/// A file that `is_streamed` does not say where its grids end.
std::string vdb_bytes(const openvdb::GridCPtrVec& grids, bool is_streamed = false,
                      std::uint32_t compression = openvdb::io::Archive::DEFAULT_COMPRESSION_FLAGS) {
    const TempFolder folder;
    std::ostringstream stream;
    openvdb::io::File file(folder.path() / "v.vdb");
    file.setCompression(compression);
    is_streamed ? openvdb::io::Stream(stream).write(grids) : file.write(grids);
    return is_streamed ? stream.str() : read_file(folder.path() / "v.vdb");
}

std::string replaced_once(std::string bytes, const std::string& from, const std::string& to) {
    return bytes.replace(bytes.find(from), from.size(), to);
}

float fog_value(const std::string& bytes, const std::string& grid = "") {
    return read_fog(TempFolder().write("v.vdb", bytes), grid).leaves.at(0).values.back();
}

TEST(VdbChoice, TheUsualNameGoesFirstThenTheOnlyOneAndOtherwiseTheyAreListed) {
    const auto heat = even_grid("temperature", 1500);
    EXPECT_EQ(fog_value(vdb_bytes({heat, even_grid("density", 0.5)})), 0.5);
    EXPECT_EQ(fog_value(vdb_bytes({even_grid<openvdb::Vec3SGrid>("Cd", {1, 0, 0}), heat})), 1500);
    EXPECT_TRUE(contains(error_of([&] {
                             fog_value(vdb_bytes({heat, even_grid("flame", 1)}));
                         }),
                         "set 'grid' to temperature or flame"));
}

TEST(VdbChoice, GridsOfOneNameAreAllThere) {
    for (const bool is_streamed : {false, true}) {
        const auto first = even_grid("density", 1);
        const std::string bytes = vdb_bytes({first, even_grid("density", 2), first->copy()}, is_streamed);
        EXPECT_EQ(read_vdb_contents(TempFolder().write("v.vdb", bytes)).grids.size(), 3U);
        EXPECT_EQ(fog_value(bytes, "density[1]"), 2);
        EXPECT_EQ(fog_value(bytes, "density[2]"), 1);
        EXPECT_TRUE(contains(error_of([&] { fog_value(bytes, "density"); }), "density[0], density[1] or density[2]"));
    }
}

TEST(VdbChoice, AGridOfAnUnknownTypeSpoilsNoOther) {
    const std::string bytes =
        replaced_once(vdb_bytes({even_grid("odd", 1), even_grid("density", 2)}), "Tree_float", "Tree_fl0at");
    EXPECT_EQ(fog_value(bytes), 2);
    EXPECT_TRUE(
        contains(read_vdb_contents(TempFolder().write("v.vdb", bytes)).skipped.at(0), "'odd', which is a Tree_fl0at"));
    EXPECT_TRUE(contains(error_of([&] { fog_value(bytes, "odd"); }), "which mote does not read"));
}

TEST(VdbChoice, AGridOfHalvesIsReadAsFloats) {
    // A tree of 16-bit integers has the layout of one of halves. 0x3800 is 0.5, and 0x3400 is 0.25.
    using Bits = openvdb::Grid<openvdb::tree::Tree4<std::int16_t, 5, 4, 3>::Type>;
    const auto bits = even_grid<Bits>("density", 0x3800);
    bits->tree().addTile(1, {64, 0, 0}, 0x3400, true);
    const std::string bytes = replaced_once(vdb_bytes({bits}, true), std::string("\x10\0\0\0Tree_int16", 14),
                                            std::string("\x0f\0\0\0Tree_half", 13));
    const VdbContents contents = read_vdb_contents(TempFolder().write("v.vdb", bytes));
    EXPECT_EQ(contents.grids.at(0)->value_type, "half");
    EXPECT_EQ(contents.grids[0]->active_voxels, 8512U);
    EXPECT_EQ(contents.grids[0]->constant_over({64, 0, 0}, 2)->parts.x, 0.25);
    EXPECT_EQ(fog_value(bytes), 0.5);
}

TEST(VdbChoice, AFieldMayBeASequenceOfThreeScalarGrids) {
    FileMap files;
    for (int frame = 0; frame <= 2; ++frame)
        files[fmt::format("air.{}.vdb", frame)] =
            vdb_bytes({even_grid<openvdb::Vec3SGrid>("Cd", {9, 9, 9}), even_grid("vel.x", 1),
                       even_grid("vel.y", 24.0F * static_cast<float>(frame)), even_grid("vel.z", -1)});
    const std::string scene = "emitters: {a: {burst: 1}}\nforces: {field: {file: air.#.vdb}}";
    // The acceleration along Y is 576 t.
    EXPECT_TRUE(is_near(last_frame(clock(2, 4) + scene, files).velocity[0], {1.0 / 12, 2, -1.0 / 12}, 1e-5));
    EXPECT_TRUE(contains(scene_errors(clock(3) + scene, files), "air.3.vdb: is missing"));
}

openvdb::GridBase::Ptr liquid_points() {
    using namespace openvdb::points;
    initialize_openvdb();
    std::vector<openvdb::Vec3R> places;
    places.reserve(40);
    for (int i = 0; i < 40; ++i) places.emplace_back(0.3 * i, 0, 0);
    auto grid = createPointDataGrid<FixedPointCodec<false>, PointDataGrid>(
        places, *openvdb::math::Transform::createLinearTransform(1));
    appendAttribute<std::int32_t, TruncateCodec>(grid->tree(), "U", 7);
    return grid;
}

TEST(VdbChoice, BlendersLiquidParticlesAreReadUnderEveryCompression) {
    for (const std::uint32_t compression : {0U, 1U, 3U, 6U}) {
        const auto half = even_grid("density", 0.5);
        half->setSaveFloatAsHalf(true);
        const VdbContents contents = read_vdb_contents(TempFolder().write(
            "v.vdb", vdb_bytes({liquid_points(), half, even_grid<openvdb::BoolGrid>("b", true),
                                even_grid<openvdb::MaskGrid>("m", true), even_grid<openvdb::Vec3DGrid>("v", {1, 2, 3})},
                               false, compression)));
        EXPECT_EQ(contents.points.at(0).table.columns.at(1).components[0].at(39), 7);
        ASSERT_EQ(contents.grids.size(), 4U);
        for (const auto& grid : contents.grids) EXPECT_EQ(grid->active_voxels, 8000U);
    }
}

TEST(VdbDiff, SeesWhetherAVoxelIsActiveUnlessItIsTheBackground) {
    const auto findings = [](float value) {
        const TempFolder folder;
        return compare_contents(read_contents(folder.write("a.vdb", vdb_bytes({even_grid("d", value)}))),
                                read_contents(folder.write("b.vdb", vdb_bytes({even_grid("d", value, false)}))),
                                DiffCriteria())
            .findings();
    };
    EXPECT_TRUE(contains(findings(1).at(0), "8000 of 8000 voxels are active on one side only"));
    EXPECT_TRUE(findings(0).empty());
}

TEST(DamagedVdbs, NoFlippedByteGetsPastMotesChecksum) {
    const TempFolder folder;
    run_scene(folder, clock(0) + "emitters: {a: {burst: 1}}\noutputs: {volume: {path: v.vdb, voxel_size: 0.01}}");
    const std::string whole = read_file(folder.path() / "out/v.vdb");
    EXPECT_EQ(VdbLayout(whole).grids.size(), 2U);
    for (std::size_t at = 0; at < whole.size(); at += 1 + at / 50) {
        std::string bytes = whole;
        bytes[at] ^= 1;
        const bool is_in_mark = at >= 21 && at < 30;  // Then the file is whole, and only looks like another program's.
        EXPECT_EQ(error_of([&] { VdbLayout{bytes}; }).empty(), is_in_mark) << at;
    }
}

TEST(DamagedVdbs, OtherProgramsFilesAreReadOrRefusedWithoutHarm) {
    const auto fog = openvdb::FloatGrid::create();
    for (int i = 0; i < 100; ++i) fog->tree().setValue({i % 7, i % 11, i % 5}, static_cast<float>(i));
    const TempFolder folder;
    int sample = 0;
    for (const std::string& whole : {vdb_bytes({fog}), vdb_bytes({liquid_points()})}) {
        if (const char* const seeds = std::getenv("MOTE_FUZZ_SEEDS"))
            std::ofstream(fmt::format("{}/vdb{}", seeds, sample++), std::ios::binary) << whole;
        int refused = 0;
        for (std::size_t at = 0; at < whole.size(); ++at) {
            // The long runs of zeros are the nodes' masks.
            if (at > 16 && whole.find_first_not_of('\0', at - 16) > at && at % 64 != 0) continue;
            std::string bytes = whole;
            bytes[at] = static_cast<char>(~bytes[at]);
            const std::string error = error_of([&] { read_vdb_contents(folder.write("v.vdb", bytes)); });
            EXPECT_FALSE(contains(error, "needs more than")) << at;
            refused += error.empty() ? 0 : 1;
        }
        EXPECT_GT(refused, 300);
    }
}

}  // namespace
}  // namespace mote::test
