// Runs that are stopped, split up, repeated or moved to another machine give the same files.

#include <algorithm>
#include <csignal>
#include <thread>

#include "shot/batch/cache_keys.hpp"
#include "shot/sequences/frame_path.hpp"
#include "shot/sequences/frame_selection.hpp"
#include "tests/cli/batch_fixture.hpp"

namespace mote::test {
namespace {

TEST_F(BatchFixture, EveryKindOfStateGoesOnFromACheckpointToTheSameBytes) {
    for (const char* scene : {"events.yaml", "springs.yaml", "matter.yaml", "paint.yaml", "scripts.yaml",
                              "directed.yaml", "gases.yaml", "liquids.yaml"}) {
        const auto whole = run({scene, "-o", "whole", "--frames", "1-24"});
        EXPECT_EQ(run({scene, "-o", "parts", "--checkpoints-only", "--frames", "1-24x6"})["files_written"], 0);
        for (const char* frames : {"19-24", "1-6", "13-18", "7-12"}) {
            const auto part = run({scene, "-o", "parts", "--resume", "--frames", frames, "--threads", "3"});
            EXPECT_EQ(part["frames_simulated"], 5) << scene;
            EXPECT_TRUE(frames != std::string("19-24") || part["emitters"] == whole["emitters"]) << scene;
        }
        EXPECT_TRUE(without_movies(folder.files("whole")) == without_movies(folder.files("parts"))) << scene;
        for (const char* out : {"whole", "parts"}) fs::remove_all(folder.path() / out);
    }
}

TEST_F(BatchFixture, ADeformingMeshGoesOnFromACheckpointAndCountsAsInput) {
    const auto write_sheet = [&](int frame, double height) {
        folder.write(fmt::format("s.{}.obj", frame),
                     fmt::format("v -9 0 -9\nv 9 {0} -9\nv 0 {0} 9\nf 1 3 2\n", height));
    };
    for (int frame = 0; frame <= 12; ++frame) write_sheet(frame, 0.02 * (frame % 3));
    folder.write("s.yaml", clock(12, 2) + gravity + R"(emitters: {a: {shape: circle, position: [0, 0.05, 0], burst: 50}}
colliders: {s: {shape: {type: mesh, file: "s.#.obj"}, friction: 0.5}}
outputs: {points: {path: p.#.ply}})");
    run({"s.yaml", "-o", "whole"});
    run({"s.yaml", "--checkpoints-only", "--frames", "7"});
    EXPECT_EQ(run({"s.yaml", "--resume", "--frames", "12"})["frames_simulated"], 5);
    EXPECT_EQ(folder.files("out/s").at("p.12.ply"), folder.files("whole").at("p.12.ply"));
    write_sheet(3, 1);
    EXPECT_EQ(run({"s.yaml", "--resume", "--frames", "12"})["frames_simulated"], 13);
}

TEST_F(BatchFixture, ResumingRedoesJustWhatIsDamagedMissingOrStale) {
    const auto redone = [&](const std::vector<const char*>& flags) {
        return run(joined({"paint.yaml", "--resume", "--frames", "20-23"}, flags))["files_written"];
    };
    EXPECT_EQ(redone({}), 9);
    const FileMap whole = folder.files("out");
    folder.write("paint.yaml", "# A comment changes nothing.\n" + read_file(folder.path() / "paint.yaml"));
    EXPECT_EQ(redone({}), 0);
    flip_a_bit("out/paint/i.0021.png");
    fs::remove(folder.path() / "out/paint/shot.mp4");
    EXPECT_EQ(redone({}), 2);
    EXPECT_TRUE(without_movies(folder.files("out")) == without_movies(whole));

    EXPECT_EQ(redone({"--set", "outputs.image.exposure=1"}), 4);
    EXPECT_EQ(redone({"--preview"}), 9);
    EXPECT_EQ(redone({"--set", "colliders.block.material.color=0.1"}), 5);
    EXPECT_EQ(redone({"--set", "outputs.paint.brush.radius=0.1"}), 9);
    EXPECT_EQ(redone({}), 9);
    folder.write("cube.obj", read_file(folder.path() / "cube.obj") + "v 9 9 9\n");
    EXPECT_EQ(redone({}), 9);
}

TEST_F(BatchFixture, ANewCameraNeedsNoSimulation) {
    run({"events.yaml"});
    const auto relit = run({"events.yaml", "--resume", "--set", "camera.focal_length=30"});
    EXPECT_EQ(relit["frames_simulated"], 0);
    EXPECT_EQ(relit["files_written"], 30);
    run({"events.yaml", "-o", "fresh", "--set", "camera.focal_length=30"});
    EXPECT_TRUE(folder.files("out/events") == folder.files("fresh"));

    run({"paint.yaml", "--checkpoints-only", "--frames", "20"});
    EXPECT_EQ(run({"paint.yaml", "--resume", "--frames", "20", "--set", "lights.sun.intensity=2"})["frames_simulated"],
              0);
}

TEST_F(BatchFixture, RenderingResumesAndFollowsItsCache) {
    run({"events.yaml", "--frames", "5-6"});
    const auto redone = [&] {
        return run(
            {"events.yaml", "--from", "out/events/cache/p.####.bgeo", "--frames", "5-6", "-o", "again", "--resume"},
            "render")["files_written"];
    };
    EXPECT_EQ(redone(), 2);
    EXPECT_EQ(redone(), 0);
    run({"events.yaml", "--frames", "6", "--set", "seed=2"});
    EXPECT_EQ(redone(), 1);
}

TEST_F(BatchFixture, TheBuffersOfAGltfFileAreInputsToo) {
    folder.write("m.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "m.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]})");
    folder.write(
        "g.yaml",
        clock(0) + "emitters: {a: {burst: 9, shape: {type: mesh, file: m.gltf}}}\noutputs: {points: {path: p.ply}}");
    for (const auto& [size, written] : {std::pair(1.0F, 1), {1.0F, 0}, {2.0F, 1}}) {
        const std::array<float, 9> corners{0, 0, 0, size, 0, 0, 0, 1, 0};
        folder.write("m.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
        EXPECT_EQ(run({"g.yaml", "--resume"})["files_written"], written);
    }
}

TEST_F(BatchFixture, ADamagedCheckpointGivesWayToAnEarlierOneAndFewAreKept) {
    EXPECT_EQ(run({"springs.yaml", "--frames", "20", "--checkpoint-every", "0"})["checkpoints_written"], 20);
    const std::vector<fs::path> files = checkpoint_files("out/springs");
    EXPECT_EQ(files.size(), 4U);
    flip_a_bit(*std::ranges::find(files, "20", &fs::path::stem));
    const CommandResult resumed = mote({"run", "springs.yaml", "--frames", "25", "--resume"});
    EXPECT_TRUE(contains(resumed.errors, "the checkpoint of frame 20 is passed over"));
    EXPECT_TRUE(contains(resumed.errors, "resuming from the checkpoint of frame 19"));
    run({"springs.yaml", "--set", "seed=1", "--checkpoint-every", "0"});
    EXPECT_EQ(checkpoint_files("out/springs").size(), 4U);
}

// The stored checkpoints were written by mote 0.1.0. Between them they hold events, a cap, springs, torn cloth, matter
// that a force carries, particles stuck to a moving collider, and paint.
TEST_F(BatchFixture, AStoredCheckpointOfVersion1StillResumes) {
    for (const std::string name : {"shot", "events"}) {
        const std::string scene = "version_1/" + name + ".yaml";
        const std::string fresh = name + "_fresh";
        const std::string stored = name + "_stored";
        for (const std::string& out : {fresh, stored}) {
            fs::create_directories(folder.path() / out / ".mote");
            fs::copy(folder.path() / "version_1/checkpoints", folder.path() / out / ".mote/checkpoints",
                     fs::copy_options::recursive);
        }
        // That release let a lump of one cell bounce higher, so the jelly and its paint are compared with no fresh run.
        const char* const others = name == "shot"
                                       ? "outputs.others={type: points, path: o.#.ply, emitters: [drops, rope]}"
                                       : "outputs.others={type: points, path: o.#.ply}";
        const std::vector<const char*> flags{scene.c_str(), "--resume", "--frames", "8-12", "--set", others, "-o"};
        EXPECT_EQ(run(joined(flags, {fresh.c_str()}))["frames_simulated"], 12);
        EXPECT_EQ(run(joined(flags, {stored.c_str(), "--any-build"}))["frames_simulated"], 4);
        const char* const left_out = name == "shot" ? "p*" : "none";
        const CommandResult compared =
            mote({"diff", fresh.c_str(), stored.c_str(), "--tolerance", "1e-3", "--exclude", left_out});
        EXPECT_EQ(compared.status, 0) << compared.printed;
    }
    const FileMap files = folder.files("shot_stored");
    EXPECT_EQ(digest_of(files.at("p.8.ply")).substr(0, 16), "7077c3419608b7c2");
    EXPECT_EQ(mote({"diff", "shot_fresh/p.12.ply", "shot_stored/p.12.ply", "--tolerance", "0.5"}).status, 0);
    EXPECT_EQ(mote({"diff", "shot_fresh/paint.12.exr", "shot_stored/paint.12.exr", "--tolerance", "0.02"}).status, 0);
}

TEST_F(BatchFixture, ASignalStopsARunCleanlyWithACheckpoint) {
    for (const int number : {SIGINT, SIGTERM}) {
        const std::string out = std::to_string(number);
        std::vector<const char*> arguments{"run", "events.yaml", "--set", "time.frames=[1, 9999]", "-o", out.c_str()};
        const pid_t child = start(arguments);
        for (int i = 0; i < 20000 && !fs::exists(folder.path() / out / "i.0005.exr"); ++i)
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        kill(child, number);
        EXPECT_EQ(wait_for(child).status, 128 + number);
        EXPECT_TRUE(fs::is_empty(folder.path() / out / ".mote/staging"));
        const std::string frame = checkpoint_files(out).at(0).stem();
        fs::remove(folder.path() / out / FramePath("cache/p.####.bgeo").at(std::stoi(frame)));
        arguments.erase(arguments.begin());
        arguments.insert(arguments.end(), {"--resume", "--frames", frame.c_str()});
        EXPECT_EQ(run(arguments)["frames_simulated"], 0);
    }
}

TEST_F(BatchFixture, TwoRunsShareAFolder) {
    run({"paint.yaml", "-o", "alone"});
    const pid_t other = start({"run", "paint.yaml", "--checkpoint-every", "0"});
    EXPECT_EQ(wait_for(start({"run", "paint.yaml", "--checkpoint-every", "0"})).status, 0);
    EXPECT_EQ(wait_for(other).status, 0);
    EXPECT_TRUE(without_movies(folder.files("out/paint")) == without_movies(folder.files("alone")));
    EXPECT_EQ(run({"paint.yaml", "--resume"})["files_kept"], 61);
}

TEST_F(BatchFixture, AMovieIsJoinedFromTheFramesOfSeveralRuns) {
    for (const char* frames : {"1-15", "16-30"}) run({"paint.yaml", "--frames", frames, "--defer-movies"});
    EXPECT_FALSE(folder.files("out/paint").contains("shot.mp4"));
    const auto joined = run({"paint.yaml", "--resume"});
    EXPECT_EQ(joined["frames_simulated"], 0);
    EXPECT_EQ(joined["files_written"], 1);
}

TEST_F(BatchFixture, SubmitPrintsScriptsThatDoTheShotAndNoticeAnEdit) {
    // Stands in for sbatch, and runs each task at once.
    folder.write("bin/sbatch", R"sh(#!/bin/sh
script=$(cat)
tasks=0
for argument; do case $argument in --array=*) tasks=$(echo "${argument#*=}" | tr - ' ' | xargs seq) ;; esac; done
for task in $tasks; do SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_ON_NODE=2 sh -c "$script" || exit 1; done
echo '7;cluster'
)sh");
    fs::permissions(folder.path() / "bin/sbatch", fs::perms::owner_all);
    const char* const out = "it's \"$(touch x)\"\nEND\n";
    const std::string script = mote({"submit", "paint.yaml", "-o", out, "--chunk", "12", "--print"}).printed;
    folder.write("submit.sh", script);
    const std::string command =
        fmt::format("cd '{}' && PATH=$PWD/bin:$PATH sh submit.sh >log 2>&1", folder.path().string());
    ASSERT_EQ(std::system(command.c_str()), 0) << read_file(folder.path() / "log");
    run({"paint.yaml"});
    EXPECT_TRUE(without_movies(folder.files(out)) == without_movies(folder.files("out/paint")));
    EXPECT_TRUE(contains(mote({"submit", "paint.yaml", "-o", out}).errors, "nothing to submit"));

    folder.write("paint.yaml", read_file(folder.path() / "paint.yaml") + "seed: 1\n");
    EXPECT_NE(std::system(command.c_str()), 0);
    EXPECT_TRUE(contains(read_file(folder.path() / "log"), "has changed since this job was submitted"));
}

TEST_F(BatchFixture, AnInputThatChangesAfterLoadingIsNotTakenForTheOneThatWasUsed) {
    const auto recipe_of = [&](const Scene& scene) {
        return CacheKeys({scene, FrameSelection(scene.world.clock.frames), {}}).simulation_key();
    };
    const Scene before = load_scene(folder.path() / "paint.yaml");
    folder.write("cube.obj", read_file(folder.path() / "cube.obj") + "v 0 0 0\n");
    EXPECT_NE(recipe_of(before), recipe_of(load_scene(folder.path() / "paint.yaml")));
}

TEST_F(BatchFixture, ResumingAPartKeepsTheWholeMovieAndWarnsOfLeftovers) {
    folder.write(
        "a.yaml",
        "time: {frames: [1, 4]}\nemitters: {a: {rate: 99}}\ncamera: {position: [0, 0, 3], resolution: [16, 16]}\n"
        "outputs: {movie: {path: a.mp4}, points: {path: a.#.ply}}");
    run({"a.yaml"});
    const nlohmann::json part = run({"a.yaml", "--resume", "--frames", "2"});
    EXPECT_EQ(part["files_written"], 0);
    EXPECT_TRUE(part["emitters"].empty());
    const std::string log = mote({"run", "a.yaml", "--resume", "--set", "time.frames=[1, 2]"}).errors;
    EXPECT_NE(log.find("frames 3-4 are left from another run"), std::string::npos) << log;
    EXPECT_NE(log.find("redoing 3 files made from other settings"), std::string::npos) << log;
}

// Uncompressed files, so that no library's version counts. A change here changes users' frames.
TEST_F(BatchFixture, BytesAreThoseOfEveryOtherProcessor) {
    const auto digest = [&](const char* scene, const char* output) {
        const std::string setting = fmt::format("outputs.pinned={{{}}}", output);
        run({scene, "--frames", "20", "--set", setting.c_str(), "--only", "pinned", "-o", "pin"});
        const FileMap files = folder.files("pin");
        fs::remove_all(folder.path() / "pin");
        return digest_of(files.begin()->second).substr(0, 16);
    };
    EXPECT_EQ(digest("events.yaml", "type: points, path: p#.ply"), "703fb96afb9d2f38");
    EXPECT_EQ(digest("springs.yaml", "type: points, path: p#.ply"), "b809bcb6b9dd4000");
    EXPECT_EQ(digest("matter.yaml", "type: points, path: p#.ply"), "45fa474006ba12fc");
    EXPECT_EQ(digest("paint.yaml", "type: image, path: i#.exr, compression: none, precision: float"),
              "117e289870f3445f");
}

}  // namespace
}  // namespace mote::test
