// All that goes through OpenVDB, in one file because it is slow to compile: metaball grids as it
// reads them back, and force fields as it writes them.

#include <openvdb/openvdb.h>
#include <openvdb/points/PointDataGrid.h>

#include <cmath>

#include "io/vdb/vdb_file.hpp"
#include "shot/compare/comparison.hpp"
#include "tests/render/pictures.hpp"

namespace mote::test {
namespace {

struct Volume {
    openvdb::FloatGrid::Ptr surface, density;

    Volume(const std::string& emitter, const std::string& settings) {
        const TempFolder folder;
        run_scene(folder, fmt::format("{}emitters: {{a: {{{}}}}}\noutputs: {{volume: {{path: v.vdb, {}}}}}", clock(0),
                                      emitter, settings));
        openvdb::initialize();
        openvdb::io::File file(folder.path() / "out/v.vdb");
        file.open(false);
        if (file.hasGrid("surface")) surface = openvdb::gridPtrCast<openvdb::FloatGrid>(file.readGrid("surface"));
        if (file.hasGrid("density")) density = openvdb::gridPtrCast<openvdb::FloatGrid>(file.readGrid("density"));
    }
};

float value_at(const openvdb::FloatGrid& grid, double x, double y = 0, double z = 0) {
    return grid.tree().getValue(grid.transform().worldToIndexCellCentered(openvdb::Vec3d(x, y, z)));
}

/// The worst difference from a true distance over the voxels of a cube about the origin, in voxels.
double worst_error(const openvdb::FloatGrid& grid, int reach, const std::function<double(const Vec3&)>& distance) {
    const double voxel = grid.voxelSize()[0];
    const auto values = grid.getConstAccessor();
    double worst = 0;
    for (const openvdb::Coord& ijk : openvdb::CoordBBox(openvdb::Coord(-reach), openvdb::Coord(reach))) {
        const double expected =
            std::clamp(distance(Vec3i{ijk.x(), ijk.y(), ijk.z()}.as<double>() * voxel) / voxel, -3.0, 3.0);
        worst = std::max(worst, std::abs(values.getValue(ijk) / voxel - expected));
        if (values.isValueOn(ijk) != (std::abs(values.getValue(ijk)) < grid.background())) return infinity;
    }
    return worst;
}

TEST(LevelSet, ALoneBallIsTheTrueDistanceToASphereAtAnySize) {
    for (const char* kernel : {"smooth", "inverse_square"}) {
        for (const double radius : {0.03, 0.11, 0.5}) {
            const Volume volume(fmt::format("burst: 1, position: [0.013, -0.007, 0.002], radius: {}", radius),
                                fmt::format("voxel_size: 0.02, kernel: {}", kernel));
            EXPECT_EQ(volume.surface->getGridClass(), openvdb::GRID_LEVEL_SET);
            EXPECT_FLOAT_EQ(volume.surface->background(), 0.06F);
            EXPECT_LT(worst_error(*volume.surface, 30,
                                  [&](const Vec3& p) {
                                      return length(p - Vec3{0.013, -0.007, 0.002}) - radius;
                                  }),
                      0.02)
                << kernel << radius;
        }
    }
}

TEST(LevelSet, ThresholdAndSupportMoveTheSurface) {
    const Volume volume("burst: 1, radius: 0.3", "voxel_size: 0.02, support: 3, threshold: 0.125, grids: [surface]");
    const double radius = 0.9 * std::sqrt(1 - 0.5 * 8 / 9);
    EXPECT_LT(worst_error(*volume.surface, 40, [&](const Vec3& p) { return length(p) - radius; }), 0.02);
    EXPECT_EQ(volume.density, nullptr);
}

TEST(LevelSet, AChainOfBallsIsACylinder) {
    // Along a line of n balls a metre, the field is n·R·(32/35)·(1 − ρ²/R²)^3.5 / 0.75³.
    std::string positions = "[-1, 0, 0]";
    for (int i = -49; i <= 50; ++i) positions += fmt::format(", [{}, 0, 0]", i * 0.02);
    const Volume volume("shape: {type: points, positions: [" + positions + "]}, radius: 0.1", "voxel_size: 0.02");
    const double radius = 0.2 * std::sqrt(1 - std::pow(std::pow(0.75, 3) / (50 * 0.2 * 32 / 35), 1 / 3.5));
    EXPECT_LT(worst_error(*volume.surface, 16, [&](const Vec3& p) { return std::hypot(p.y, p.z) - radius; }), 0.04);
}

TEST(LevelSet, TwoBallsMergeAtTheirClosedFormDistance) {
    for (const auto& [settings, merging] :
         std::map<std::string, double>{{"kernel: smooth", std::sqrt(1 - 0.75 / std::cbrt(2))},
                                       {"kernel: inverse_square, support: unlimited", std::sqrt(0.5)}}) {
        for (const double share : {0.99, 1.01}) {
            const Volume volume(
                fmt::format("shape: {{type: points, positions: [[-{0}, 0, 0], [{0}, 0, 0]]}}, radius: 0.5",
                            merging * share),
                "voxel_size: 0.05, grids: [surface], " + settings);
            EXPECT_EQ(value_at(*volume.surface, 0) < 0, share < 1) << settings;
        }
    }
}

TEST(LevelSet, ABlockIsSolidInside) {
    const Volume volume("shape: box, fill: {spacing: 0.04, jitter: 0.25}, radius: 0.06", "voxel_size: 0.02");
    EXPECT_LT(worst_error(*volume.surface, 20, [](const Vec3& /*p*/) { return -1.0; }), 1e-6);
    EXPECT_EQ(value_at(*volume.surface, 0.8), volume.surface->background());
    EXPECT_EQ(value_at(*volume.density, 0), 1);
}

TEST(Fog, IsTheFieldCappedAtOneAndActiveWhereAboveZero) {
    const Volume smooth("burst: 1, position: [3, 0, 0], radius: 0.5", "voxel_size: 0.02");
    EXPECT_EQ(smooth.density->getGridClass(), openvdb::GRID_FOG_VOLUME);
    EXPECT_EQ(value_at(*smooth.density, 3), 1);
    EXPECT_NEAR(value_at(*smooth.density, 3.7), std::pow(0.51 / 0.75, 3), 1e-5);
    EXPECT_NEAR(static_cast<double>(smooth.density->activeVoxelCount()) * std::pow(0.02, 3), 4 * pi / 3, 0.01);

    const Volume inverse("burst: 1, radius: 0.5", "voxel_size: 0.1, kernel: inverse_square, grids: [density]");
    EXPECT_NEAR(value_at(*inverse.density, 0, 0.7), (1 / 1.96 - 1.0 / 36) / (35.0 / 36), 1e-5);
    EXPECT_EQ(value_at(*inverse.density, 0, 0, 3.1), 0);
}

TEST(Volumes, DistantBlobsAndEmptyFramesAreFine) {
    const Volume distant("shape: {type: points, positions: [[0, 0, 0], [10000, 0, 0]]}, radius: 0.1",
                         "voxel_size: 0.02");
    EXPECT_NEAR(value_at(*distant.surface, 10000.12), 0.02, 1e-4);
    EXPECT_NEAR(static_cast<double>(distant.density->activeVoxelCount()), 2 * 4189, 150);
    const Volume empty("burst: 0", "voxel_size: 0.02");
    EXPECT_EQ(empty.surface->activeVoxelCount() + empty.density->activeVoxelCount(), 0U);
}

/// A scalar grid, then the field (x, 2y, 3z) in voxels of 0.5 m: at their centres, and staggered.
std::string flow_file() {
    openvdb::initialize();
    openvdb::GridPtrVec grids{openvdb::FloatGrid::create()};
    for (const bool is_staggered : {false, true}) {
        const auto grid = openvdb::Vec3SGrid::create();
        for (const openvdb::Coord& ijk : openvdb::CoordBBox(openvdb::Coord(-4), openvdb::Coord(4))) {
            grid->tree().setValue(
                ijk, (ijk.asVec3s() - openvdb::Vec3s(is_staggered ? 0.5F : 0.0F)) * openvdb::Vec3s(0.5F, 1, 1.5F));
        }
        grid->setTransform(openvdb::math::Transform::createLinearTransform(0.5));
        grid->setName(is_staggered ? "faces" : "centres");
        if (is_staggered) grid->setGridClass(openvdb::GRID_STAGGERED);
        grids.push_back(grid);
    }
    const TempFolder folder;
    openvdb::io::File(folder.path() / "f.vdb").write(grids);
    return folder.files("").at("f.vdb");
}

TEST(Field, IsInterpolatedAsAnAccelerationOrAWind) {
    const FileMap files{{"f.vdb", flow_file()}};
    for (const auto& [settings, factor] : std::map<std::string, double>{{"grid: centres, as: acceleration", 1},
                                                                        {"grid: faces, strength: -2", -2},
                                                                        {"grid: centres, as: wind, rate: 3", 3}}) {
        const Frame frame =
            last_frame(clock(1, 1, 1000000) + "forces: {field: {file: f.vdb, " + settings + "}}\n" +
                           "emitters: {a: {shape: {type: points, positions: [[0.3, -0.7, 1.1], [1e20, 0, 0]]}}}",
                       files);
        EXPECT_TRUE(is_near(frame.velocity[0] * 1e6F, factor * Vec3{0.3, -1.4, 3.3}, 1e-4)) << settings;
        EXPECT_EQ(frame.velocity[1], Vec3f{});
    }
}

TEST(Field, ABadFileOrGridIsNamed) {
    const std::string whole = flow_file();
    const FileMap files{
        {"f.vdb", whole}, {"half.vdb", whole.substr(0, whole.size() / 2)}, {"text.vdb", "not a volume at all"}};
    for (const auto& [settings, message] :
         FileMap{{"file: f.vdb, grid: face", "f.vdb: has no vector grid 'face'; did you mean 'faces'?"},
                 {"file: half.vdb", "half.vdb: is truncated"},
                 {"file: text.vdb", "text.vdb: is not a VDB file"},
                 {"file: f.vdb", "f.vdb: has more than one vector grid; set 'grid' to centres or faces"},
                 {"file: gone.vdb", "gone.vdb: cannot be read"},
                 {"file: f.vdb, grid: faces, as: wind", "needs 'rate'"}}) {
        EXPECT_TRUE(contains(scene_errors("forces: {field: {" + settings + "}}", files), message));
    }
}

template <class Grid>
void expect_read_as_written(const std::function<typename Grid::ValueType(int)>& value) {
    initialize_openvdb();
    const auto grid = Grid::create(value(1));
    // Leaves with none, one, two and many values where they are inactive: each kind is stored differently.
    for (const openvdb::Coord& ijk : openvdb::CoordBBox({-200, -9, 0}, {200, 9, 3})) {
        const int sum = ijk.x() + ijk.y() + ijk.z();
        const int kinds = (ijk.x() + 200) / 80;
        if (sum % 3 == 0) {
            grid->tree().setValueOn(ijk, value(sum));
        } else if (kinds > 0) {
            grid->tree().setValueOff(ijk, value(sum % kinds));
        }
    }
    const TempFolder folder;
    const auto path = folder.path() / "f.vdb";
    using namespace openvdb::io;
    for (const unsigned compression : std::initializer_list<unsigned>{COMPRESS_NONE, COMPRESS_ZIP, COMPRESS_ACTIVE_MASK,
                                                                      COMPRESS_BLOSC | COMPRESS_ACTIVE_MASK}) {
        for (const bool as_half : {false, true}) {
            grid->setSaveFloatAsHalf(as_half);
            File file(path);
            file.setCompression(compression);
            file.write({grid, grid->deepCopy(), grid->copy()});
            file.open(false);
            const auto expected = openvdb::gridPtrCast<Grid>(file.getGrids()->front());
            const VdbFile written(path);
            ASSERT_EQ(written.layout().grids.size(), 3U);
            for (std::size_t index = 0; index < 3; ++index) {
                const openvdb::GridBase::Ptr read = written.read(index);
                const auto& tree = openvdb::gridPtrCast<Grid>(read)->tree();
                ASSERT_TRUE(tree.hasSameTopology(expected->tree()));
                for (auto leaf = tree.cbeginLeaf(); leaf; ++leaf)
                    ASSERT_TRUE(*leaf == *expected->tree().probeConstLeaf(leaf->origin())) << compression << as_half;
            }
        }
    }
}

TEST(VdbFiles, AreReadAsOpenVdbWroteThem) {
    expect_read_as_written<openvdb::FloatGrid>([](int n) { return static_cast<float>(n) / 3; });
    expect_read_as_written<openvdb::Vec3SGrid>([](int n) { return openvdb::Vec3s(static_cast<float>(n), 0.1F, 2); });
}

/// A ball of radius 1 as mote itself writes it: a level set, then fog.
FileMap ball_file() {
    const TempFolder folder;
    run_scene(folder,
              clock(0) + "emitters: {a: {burst: 1, radius: 1}}\noutputs: {volume: {path: v.vdb, voxel_size: 0.05}}");
    return folder.files("out");
}

TEST(LevelSetShape, EmitsCollidesAndContains) {
    const FileMap files = ball_file();
    const std::string shape = "shape: {type: vdb, file: v.vdb}";
    const Frame filled = last_frame(clock(0) + "emitters: {a: {burst: 4000, " + shape + "}}", files);
    EXPECT_NEAR(mean(filled.count, [&](std::size_t i) { return length(filled.position[i]); }), 0.75, 0.01);

    const Frame shell = last_frame(
        clock(0) + "emitters: {a: {burst: 200, emit_from: surface, direction: normal, speed: 1, " + shape + "}}",
        files);
    ASSERT_EQ(shell.count, 200U);
    for (std::size_t i = 0; i < shell.count; ++i) EXPECT_GT(dot(shell.position[i], shell.velocity[i]), 0.99);

    const std::string spray =
        clock(24) +
        "emitters: {a: {burst: 200, shape: {type: sphere, radius: 2}, direction: random, speed: 3, radius: 0.2}}\n";
    // Every frame counts, because by the last one the particles would be clear of the ball without any collision.
    for (const Frame& outside : simulate(fmt::format("{}colliders: {{c: {{{}}}}}", spray, shape), files)) {
        ASSERT_EQ(outside.count, 200U);
        for (const Vec3f& position : outside.position) EXPECT_GT(length(position), 0.99) << outside.number;
    }
    const Frame inside = last_frame(spray + "colliders: {c: {inside: true, contact: radius, " + shape + "}}", files);
    ASSERT_EQ(inside.count, 200U);
    for (const Vec3f& position : inside.position) EXPECT_LT(length(position), 0.801);

    EXPECT_TRUE(contains(scene_errors("colliders: {c: {shape: {type: vdb, file: v.vdb, grid: density}}}", files),
                         "v.vdb: has no level set 'density'"));
}

TEST(Looks, DrawALevelSetAndFogFromFiles) {
    const FileMap files = ball_file();
    const Image solid = picture(camera() + head_on + "looks: {surface: {file: v.vdb}}", files);
    EXPECT_NEAR(color_at(solid).x, 0.8, 2e-3);
    EXPECT_NEAR(solid.depth[solid.index_of(180, 120)], 4, 2e-3);

    const Image from_file = picture(camera() + "looks: {volume: {file: v.vdb, color: 0}}", files);
    const Image from_particles = picture(camera() + one("radius: 1") + "looks: {volume: {color: 0}}");
    for (const int x : {180, 260, 330}) EXPECT_NEAR(from_file.at(x, 120)[3], from_particles.at(x, 120)[3], 5e-3) << x;
}

TEST(Looks, AnEmptyLevelSetShowsNothing) {
    const TempFolder folder;
    run_scene(folder, clock(0) + "emitters: {a: {rate: 1}}\noutputs: {volume: {path: v.vdb, voxel_size: 0.05}}");
    EXPECT_EQ(Moments(picture(camera() + "looks: {surface: {file: v.vdb}, volume: {file: v.vdb}}", folder.files("out")))
                  .alpha,
              0);
}

TEST(Looks, AMissingFrameOfFogStopsTheRunBeforeItStarts) {
    const TempFolder folder;
    folder.write("v.0.vdb", ball_file().at("v.vdb"));
    const std::string scene =
        clock(1) +
        "camera: {position: [0, 0, 5]}\nlooks: {volume: {file: 'v.#.vdb'}}\noutputs: {image: {path: 'i.#.exr'}}";
    EXPECT_TRUE(contains(error_of([&] { run_scene(folder, scene); }), "v.1.vdb: cannot be read"));
    EXPECT_TRUE(folder.files("out").empty());
}

TEST(Volumes, CarryVelocityAndColour) {
    const TempFolder folder;
    run_scene(folder, clock(0) + R"(emitters:
  a: {burst: 1, radius: 0.2, position: [-0.1, 0, 0], velocity: [2, 0, 0], color: [1, 0, 0]}
  b: {burst: 1, radius: 0.2, position: [0.1, 0, 0], velocity: [0, 4, 0], color: [0, 0, 1]}
outputs: {volume: {path: v.vdb, voxel_size: 0.05, grids: [velocity, color, density]}})");
    openvdb::initialize();
    openvdb::io::File file(folder.path() / "out/v.vdb");
    file.open(false);
    for (const auto& [name, middle] : std::map<std::string, Vec3>{{"velocity", {1, 2, 0}}, {"color", {0.5, 0, 0.5}}}) {
        const auto grid = openvdb::gridPtrCast<openvdb::Vec3SGrid>(file.readGrid(name));
        const openvdb::Vec3s value = grid->tree().getValue(openvdb::Coord(0, 1, 0));
        EXPECT_TRUE(is_near(Vec3f{value.x(), value.y(), value.z()}, middle, 1e-5));
        EXPECT_NEAR(static_cast<double>(grid->activeVoxelCount()) /
                        static_cast<double>(file.readGrid("density")->activeVoxelCount()),
                    1, 0.01);
    }
}

TEST(Volumes, AGridThatCannotFitIsRefusedByName) {
    const std::string error = error_of([] { const Volume huge("burst: 1, radius: 50", "voxel_size: 1e-5"); });
    EXPECT_TRUE(contains(error, "output 'volume'"));
    EXPECT_TRUE(contains(error, "voxel_size"));
}

TEST(VdbDiff, ComparesGridsByValueHoweverTheyAreStored) {
    const TempFolder folder;
    const auto findings = [&](const std::function<void(openvdb::FloatGrid&)>& change) {
        openvdb::initialize();
        for (const bool is_changed : {false, true}) {
            const auto grid = openvdb::FloatGrid::create();
            grid->setName("density");
            grid->fill({{-128, 0, 0}, {7, 127, 127}}, 1);
            if (is_changed) change(*grid);
            openvdb::io::File((folder.path() / (is_changed ? "b.vdb" : "a.vdb")).string()).write({grid});
        }
        const Comparison found = compare_contents(read_contents(folder.path() / "a.vdb"),
                                                  read_contents(folder.path() / "b.vdb"), DiffCriteria());
        return found.differs() ? found.findings().front() : "";
    };
    EXPECT_EQ(findings([](auto& grid) { grid.tree().voxelizeActiveTiles(); }), "");
    EXPECT_EQ(findings([](auto& grid) { grid.tree().setValueOn({9000, 0, 0}, 0); }), "");
    EXPECT_EQ(findings([](auto& grid) {
                  grid.tree().setValueOn({-5, 6, 7}, 1.5);
              }),
              "density: 1 of 2228224 voxels differs; most, by 0.5, at voxel (-5, 6, 7): 1 in A, 1.5 in B");
    EXPECT_TRUE(contains(findings([](auto& grid) {
                             grid.tree().addTile(3, {8192, 0, 0}, 2, true);
                         }),
                         "density: 68719476736 of"));
    EXPECT_TRUE(contains(findings([](auto& grid) {
                             grid.tree().setValueOff({0, -9, 0}, std::nanf(""));
                         }),
                         "0 in A, NaN in B"));
    EXPECT_TRUE(contains(findings([](auto& grid) {
                             grid.transform().postTranslate({0, 1e-3, 0});
                         }),
                         "the transform of grid 'density'"));
    EXPECT_EQ(findings([](auto& grid) { grid.setName("fog"); }), "grid 'density' is only in A");
    EXPECT_TRUE(
        contains(findings([](auto& grid) { grid.setGridClass(openvdb::GRID_LEVEL_SET); }), "the class of grid"));
}

TEST(VdbPoints, AreAPointGridThatOpenVdbReads) {
    const TempFolder folder;
    run_scene(folder,
              clock(0) +
                  "emitters: {a: {shape: {type: line, from: [-3, 1, 0], to: [3, 1, 0], count: 25}, radius: 0.5}}\n"
                  "outputs: {points: {path: p.vdb}}");
    openvdb::initialize();
    openvdb::io::File file((folder.path() / "out/p.vdb").string());
    file.open();
    const auto grid = openvdb::gridPtrCast<openvdb::points::PointDataGrid>(file.readGrid("points"));
    EXPECT_EQ(grid->metaValue<double>("fps"), 24);
    int count = 0;
    for (auto leaf = grid->tree().cbeginLeaf(); leaf; ++leaf) {
        const openvdb::points::AttributeHandle<openvdb::Vec3f> offset(leaf->constAttributeArray("P"));
        const openvdb::points::AttributeHandle<std::int32_t> id(leaf->constAttributeArray("id"));
        const openvdb::points::AttributeHandle<float> radius(leaf->constAttributeArray("pscale"));
        for (auto point = leaf->beginIndexOn(); point; ++point, ++count) {
            EXPECT_EQ(grid->indexToWorld(point.getCoord().asVec3d() + offset.get(*point)),
                      openvdb::Vec3d(id.get(*point) / 4.0 - 3, 1, 0));
            EXPECT_EQ(radius.get(*point), 0.5F);
        }
    }
    EXPECT_EQ(count, 25);
}

}  // namespace
}  // namespace mote::test
