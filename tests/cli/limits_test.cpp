// Full disks and too little memory.

#include <sys/resource.h>

#include "core/runtime/cgroup.hpp"
#include "core/runtime/memory.hpp"
#include "tests/cli/batch_fixture.hpp"

namespace mote::test {
namespace {

TEST_F(BatchFixture, EveryWriterReportsAFailedWriteAndLeavesTheEarlierFile) {
    for (const char* output :
         {"points, path: f.ply", "points, path: f.bgeo", "points, path: f.usda", "points, path: f.prt",
          "points, path: f.vdb", "points, path: f.csv", "volume, path: f.vdb, voxel_size: 0.01",
          "mesh, path: f.ply, voxel_size: 0.01", "mesh, path: f.obj, voxel_size: 0.01", "image, path: f.exr",
          "image, path: f.png", "movie, path: f.mp4", "paint, path: f.exr, collider: block, brush: {radius: 0.1}"}) {
        const std::string setting = fmt::format("outputs={{it: {{type: {}}}}}", output);
        std::vector<const char*> arguments{"run",   "paint.yaml",   "--set", "time={frames: [1, 1], preroll: 0.6}",
                                           "--set", setting.c_str()};
        ASSERT_EQ(mote(arguments).status, 0) << output;
        const FileMap approved = folder.files("out");
        const std::string_view name = std::string_view(output).substr(std::string_view(output).find("f."));
        ASSERT_TRUE(approved.contains(fmt::format("paint/{}", name.substr(0, name.find(','))))) << output;
        arguments.insert(arguments.end(), {"--set", "seed=9"});
        const CommandResult failed = mote(arguments, [] {
            const rlimit small{1000, 1000};
            setrlimit(RLIMIT_FSIZE, &small);
        });
        EXPECT_EQ(failed.status, 2) << output;
        EXPECT_TRUE(folder.files("out") == approved) << output;
    }
}

TEST_F(BatchFixture, NoOutputMayOverwriteAnInput) {
    fs::create_symlink(".", folder.path() / "here");
    const FileMap before = folder.files("");
    for (const char* out : {".", "here", "new/.."}) {
        EXPECT_TRUE(contains(expect_failure({"run", "matter.yaml", "-o", out, "--set", "time.frames=[1, 1]", "--set",
                                             "outputs.mesh={path: cube.obj, voxel_size: 1}"}),
                             "output 'mesh': would overwrite the input cube.obj"));
    }
    EXPECT_TRUE(
        contains(expect_failure({"run", "matter.yaml", "--stats", "cube.obj"}), "would overwrite the input cube.obj"));
    EXPECT_TRUE(
        contains(expect_failure({"run", "matter.yaml", "--stats", "out/matter/p.0003.ply"}), "by the statistics"));
    EXPECT_EQ(read_file(folder.path() / "cube.obj"), before.at("cube.obj"));
}

TEST_F(BatchFixture, TooMuchIsRefusedByName) {
    const auto limited = [&](const char* setting) {
        return expect_failure({"run", "events.yaml", "--memory-limit", "200M", "--set", setting});
    };
    EXPECT_TRUE(contains(limited("emitters.motes={burst: 2e6}"), "'motes' would bring the scene to 2e+06 particles"));
    EXPECT_TRUE(contains(limited("camera.resolution=[4000, 4000]"), "output 'image': 4000 × 4000 pixels need"));
    EXPECT_TRUE(folder.files("out").empty());
    EXPECT_TRUE(contains(limited("outputs.volume={path: v.#.vdb, voxel_size: 1e-4}"), "'voxel_size'"));
    EXPECT_TRUE(contains(limited("emitters.shells.trail.rate=1e7"), "the --memory-limit of 200M"));

    folder.write("slow.yaml", "time: {frames: [1, 2400]}\nemitters:\n  a: {rate: 1e5, lifetime: {min: 0, max: 60}}");
    EXPECT_TRUE(
        contains(expect_failure({"check", "slow.yaml", "--memory-limit", "256M"}), "slow.yaml:3:3: by frame 4"));
    EXPECT_EQ(mote({"check", "slow.yaml", "--memory-limit", "512M"}).status, 0);
}

TEST_F(BatchFixture, RunningOutOfMemoryKeepsThePictureBefore) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "the sanitizer's own memory would count";
#endif
    folder.write("late.yaml", R"(time: {frames: [1, 3], substeps: 1}
emitters: {a: {shape: sphere, burst: 200000, radius: 0.01, start: 3f}}
camera: {position: [0, 0, 5], resolution: [1600, 900]}
outputs: {image: {path: i.#.png}, volume: {path: v.#.vdb, voxel_size: 0.002}})");
    const std::string errors =
        expect_failure({"run", "late.yaml", "-o", "out", "--threads", "2", "--memory-limit", "400M"});
    EXPECT_TRUE(contains(errors, "frame 3: output 'volume'"));
    EXPECT_TRUE(folder.files("out").contains("i.2.png"));
}

TEST_F(BatchFixture, ReadsSizesAndTheLimitsOfCgroups) {
    EXPECT_EQ(parse_memory_size("8G"), 0x1p33);
    EXPECT_EQ(parse_memory_size("1.5 GiB"), 0x3p29);
    EXPECT_EQ(parse_memory_size("512mb"), 0x1p29);
    for (const char* size : {"8", "", "G", "-1G", "8X", "1,5G"})
        EXPECT_NE(error_of([&] { parse_memory_size(size); }), "");

    folder.write("cg/slurm/memory.max", "4000\n");
    folder.write("cg/slurm/job/memory.max", "max\n");
    folder.write("cg/memory/memory.limit_in_bytes", "3000\n");
    EXPECT_EQ((Cgroups{"0::/slurm/job\n", folder.path() / "cg"}).memory_limit(), 4000);
    EXPECT_EQ((Cgroups{"5:cpu:/\n4:memory:/docker/1\n0::/\n", folder.path() / "cg"}).memory_limit(), 3000);
    EXPECT_EQ((Cgroups{"0::/\n", folder.path() / "cg"}).memory_limit(), std::nullopt);

    folder.write("cg/slurm/cpu.max", "250000 100000\n");
    folder.write("cg/slurm/job/cpu.max", "max 100000\n");
    folder.write("cg/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    folder.write("cg/cpu,cpuacct/docker/cpu.cfs_quota_us", "50000\n");
    for (const char* group : {"", "docker/"})
        folder.write(fmt::format("cg/cpu,cpuacct/{}cpu.cfs_period_us", group), "100000\n");
    EXPECT_EQ((Cgroups{"0::/slurm/job\n", folder.path() / "cg"}).cpu_quota(), 2.5);
    EXPECT_EQ((Cgroups{"3:cpuset:/\n2:cpu,cpuacct:/docker\n", folder.path() / "cg"}).cpu_quota(), 0.5);
    EXPECT_EQ((Cgroups{"2:cpu,cpuacct:/\n", folder.path() / "cg"}).cpu_quota(), std::nullopt);
}

}  // namespace
}  // namespace mote::test
