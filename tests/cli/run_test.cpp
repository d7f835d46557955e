// The program itself, run as a user would.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/files/input_file.hpp"
#include "io/images/bitmap_file.hpp"
#include "tests/cli/cli_fixture.hpp"

namespace mote::test {
namespace {

/// A little of everything, with all three kinds of output.
const std::string busy = R"(seed: 3
time: {frames: [0, 8], substeps: 2}
emitters:
  rain: {shape: {type: sphere, radius: 0.4}, position: [0, 1, 0], rate: 12000, direction: random, speed: {min: 0, max: 2},
         radius: 0.02, lifetime: {min: 0.1, max: 1}, color: {min: {kelvin: 1500}, max: 1}}
  drip: {position: {keys: {0: [-1, 0, 0], 1: [1, 0, 0]}, ease: ease_out}, rate: 300}
forces: {gravity: {}, drag: {rate: 0.3}, curl_noise: {strength: 3, evolution: 1}}
planes: {floor: {point: [0, -0.3, 0], friction: 0.2}}
colliders:
  cube: {shape: {type: mesh, file: cube.obj}, rotation: [10, 20, 30], material: {specular: 1}}
  ball: {shape: {type: sphere, radius: 0.3}, position: [0.3, 0.6, 0]}
camera: {position: [0, 0, 5], resolution: [120, 100]}
render: {samples: 2}
lights: {sun: {direction: [-1, -1, -1], angle: 5}}
looks: {points: {lit: true}, surface: {emitters: [drip]}, volume: {}, billboards: {texture: smoke, stretch: 0.02}}
outputs:
  cache: {type: points, path: "p.####.ply"}
  volume: {path: "v/v.####.vdb", voxel_size: 0.02}
  image: {path: "i.####.exr", layers: [depth, motion, normal, looks]}
)";

class Program : public CliFixture {
protected:
    Program() {
        folder.write("shot.yaml", busy);
        folder.write("cube.obj", cube_obj);
    }
};

TEST_F(Program, WritesTheSameBytesOnAnyThreadCountAndForAnyFrames) {
    ASSERT_EQ(mote({"run", "shot.yaml", "--threads", "1"}).status, 0);
    ASSERT_EQ(mote({"run", "shot.yaml", "--threads", "5", "-o", "five"}).status, 0);
    ASSERT_EQ(
        mote({"run", "--only", "volume", "--only", "image", "shot.yaml", "--frames", "4-8x4", "-o", "few"}).status, 0);
    const FileMap all = folder.files("out/shot");
    EXPECT_EQ(all.size(), 27U);
    EXPECT_TRUE(all == folder.files("five"));
    const Bitmap image = read_bitmap(folder.path() / "out/shot/i.0008.exr");
    EXPECT_GT(mean(image.pixels.size(), [&](std::size_t i) { return image.pixels[i][0] > 0.01F ? 1.0 : 0.0; }), 0.05);
    EXPECT_GT(nlohmann::json::parse(mote({"info", "out/shot/p.0008.ply", "--json"}).printed)["count"], 1000);

    FileMap expected;
    for (const char* name : {"v/v.0004.vdb", "v/v.0008.vdb", "i.0004.exr", "i.0008.exr"}) expected[name] = all.at(name);
    EXPECT_TRUE(expected == folder.files("few"));
}

TEST_F(Program, LogsALineAFrameAndWritesStatistics) {
    const CommandResult run = mote({"run", "shot.yaml", "--only", "cache", "--set",
                                    "emitters.rain={burst: 10, lifetime: 3f}", "--stats", "s.json"});
    EXPECT_EQ(std::ranges::count(run.errors, '\n'), 10);
    EXPECT_TRUE(contains(run.errors, "frame 8 (9/9): 100 particles, 1 file, "));
    EXPECT_EQ(run.errors.find('\r'), std::string::npos);
    EXPECT_EQ(read_file(folder.path() / "printed"), "");

    const auto stats = nlohmann::json::parse(read_file(folder.path() / "s.json"));
    EXPECT_EQ(stats["emitters"]["rain"], (nlohmann::json{{"born", 10}, {"alive", 0}, {"peak", 10}}));
    EXPECT_EQ(stats["emitters"]["drip"]["alive"], 100);
    int steps = 10 * 3 * 2;
    for (int step = 1; step <= 16; ++step) steps += (300 * step + 24) / 48;
    EXPECT_EQ(stats["particle_steps"], steps);
    EXPECT_EQ(stats["files_written"], 9);
    EXPECT_GT(stats["seconds"]["simulate"], 0);
    EXPECT_GT(stats["peak_memory_bytes"], 1e6);
}

TEST_F(Program, GivesSerialSecondsOnlyOnOneThread) {
    const auto stats_on = [&](const char* threads) {
        return nlohmann::json::parse(mote({"run", "shot.yaml", "--threads", threads, "--stats", "-"}).printed);
    };
    EXPECT_FALSE(stats_on("2").contains("serial_seconds"));
    const auto alone = stats_on("1");
    for (const char* stage : {"render", "volume", "total"}) {
        EXPECT_GT(alone["serial_seconds"][stage], 0) << stage;
        EXPECT_LT(alone["serial_seconds"][stage], alone["seconds"][stage]) << stage;
    }
}

TEST_F(Program, DrawsABarOnATerminal) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0) GTEST_SKIP() << "this system has no pseudo-terminals";
    ASSERT_TRUE(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
    mote({"run", "shot.yaml", "--only", "cache"}, [&] {
        dup2(screen, STDERR_FILENO);
        setenv("TERM", "xterm", 1);
    });
    close(screen);
    std::string shown;
    for (char c = 0; read(terminal, &c, 1) == 1;) shown += c;
    close(terminal);
    EXPECT_TRUE(contains(shown, "\r[########################] 100%  0:00 left  frame 8"));
    EXPECT_EQ(std::ranges::count(shown, '\n'), 1);
}

TEST_F(Program, BadInputExitsWithTwoAndWritesNothing) {
    using Case = std::pair<std::vector<const char*>, const char*>;
    for (const auto& [arguments, message] :
         {Case{{"run", "gone.yaml"}, "gone.yaml: cannot be read"},
          Case{{"run", "shot.yaml", "--only", "imag"}, "did you mean 'image'?"},
          Case{{"run", "shot.yaml", "--frames", "9"}, "the scene's frames are 0 to 8"},
          Case{{"run", "shot.yaml", "--set", "seed=x"}, "--set seed=x: 'seed' must be"},
          Case{{"run", "shot.yaml", "--threads", "0"}, "--threads"},
          Case{{"run", "shot.yaml", "--thread", "2"}, "--thread"},
          Case{{"run", "shot.yaml", "-o", "cube.obj"}, "cannot make the folder"},
          Case{{"run", "shot.yaml", "--stats", "./shot.yaml"}, "that is the scene"},
          Case{{"run", "shot.yaml", "--stats", "."}, "not a regular file"}, Case{{"run"}, "SCENE"},
          Case{{}, "Subcommands"}}) {
        const CommandResult run = mote(arguments);
        EXPECT_EQ(run.status, 2) << message;
        EXPECT_TRUE(contains(run.errors, message));
    }
    EXPECT_TRUE(folder.files("out").empty());
}

TEST_F(Program, WarnsOfWhatCannotBeMeant) {
    folder.write(
        "odd.yaml",
        "time: {frames: [1001, 1002]}\nemitters: {a: {burst: 1, start: 1002, spread: 9}}\nplanes: {p: {material: {}}}");
    const CommandResult run = mote({"run", "odd.yaml"});
    EXPECT_EQ(run.status, 0);
    for (const char* warning : {"odd.yaml:2:39: 'spread' in emitter 'a' does nothing", "plane 'p' will be black",
                                "no 'outputs'", "emitter 'a' emits nothing"}) {
        EXPECT_TRUE(contains(run.errors, warning));
    }
}

TEST_F(Program, WarnsOfSettingsThatDoNothingOrMergeByChance) {
    folder.write("base.yaml", R"(emitters: {a: {burst: 1, lifetime: 1, speed: 1, direction: random, spread: 5,
  over_life: {radius: {0: 1, 0.3: 2}}}}
planes: {p: {response: kill, friction: 1}})");
    folder.write("odd.yaml", "extends: base.yaml\nemitters: {a: {over_life: {radius: {0: 2, 1: 1}}}}");
    const std::string warnings = mote({"check", "odd.yaml"}).errors;
    for (const char* warning :
         {"nothing with 'direction: random'", "nothing with 'response: kill'", "whose key 0.3 stays"})
        EXPECT_TRUE(contains(warnings, warning));
}

TEST_F(Program, AFailedWriteLeavesTheEarlierFileAndNoOther) {
    ASSERT_EQ(mote({"run", "shot.yaml", "--frames", "8"}).status, 0);
    const FileMap approved = folder.files("out");
    ASSERT_EQ(approved.size(), 3U);
    for (const char* output : {"cache", "volume", "image"}) {
        const CommandResult run = mote({"run", "shot.yaml", "--frames", "8", "--only", output, "--set", "seed=9"}, [] {
            const rlimit small{4096, 4096};
            setrlimit(RLIMIT_FSIZE, &small);
        });
        EXPECT_EQ(run.status, 2);
        EXPECT_TRUE(contains(run.errors, fmt::format("frame 8: output '{}': cannot write out/shot/", output)));
        EXPECT_TRUE(folder.files("out") == approved);
    }
}

TEST_F(Program, MemoryStaysUnder180BytesAParticleAndDoesNotGrow) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer pads every allocation, and holds on to freed ones";
#endif
    folder.write("big.yaml", R"(time: {frames: [0, 60], substeps: 1}
emitters: {a: {rate: 1.2e7, lifetime: {min: 0, max: 0.5}}}
outputs: {points: {path: "p.####.ply"}})");
    // With two threads, the peak depends by a few percent on which of them happens to allocate each block.
    const auto peak = [&](const char* frames) {
        // A run that failed would leave the statistics of the one before.
        EXPECT_EQ(mote({"run", "big.yaml", "--frames", frames, "--stats", "s.json", "--threads", "1"}).status, 0);
        return nlohmann::json::parse(read_file(folder.path() / "s.json"))["peak_memory_bytes"].get<double>();
    };
    const double idle = peak("0");
    const double early = peak("20");
    EXPECT_GT((early - idle) / 3e6, 24);  // A position alone takes 24 bytes.
    EXPECT_LT((early - idle) / 3e6, 175);
    EXPECT_LT(peak("20,60"), 1.03 * early);
}

TEST_F(Program, ThePeakMemoryLeavesOutThatOfTheCaller) {
    const std::vector<char> held(500'000'000, 'x');
    folder.write("one.yaml", "{time: {frames: [0, 0]}, emitters: {a: {burst: 1}}}");
    ASSERT_EQ(mote({"run", "one.yaml", "--stats", "s.json"}).status, 0);
    EXPECT_LT(nlohmann::json::parse(read_file(folder.path() / "s.json"))["peak_memory_bytes"],
              std::ranges::count(held, 'x'));
}

TEST_F(Program, TheReferencePageIsCurrent) {
    ASSERT_EQ(mote({"reference"}).status, 0);
    EXPECT_TRUE(read_file(folder.path() / "printed") == read_file(MOTE_SOURCE_DIR "/docs/reference.md"))
        << "run: build/mote reference > docs/reference.md";
}

TEST_F(Program, PreviewsWithGuides) {
    folder.write(
        "small.yaml",
        "time: {frames: [0, 0]}\ncolliders: {box: {shape: box}}\nemitters: {a: {burst: 1, position: [9, 0, 0]}}\n"
        "camera: {position: [0, 0, 5.5], resolution: [1440, 960]}\noutputs: {image: {path: i.exr}}");
    ASSERT_EQ(mote({"run", "small.yaml", "--preview", "--guides"}).status, 0);
    const Bitmap image = read_bitmap(folder.path() / "out/small/preview/i.exr");
    EXPECT_EQ(image.width, 360);
    EXPECT_NEAR(image.at(229, 120)[2] + image.at(230, 120)[2], 1, 1e-3);
    EXPECT_EQ(image.at(180, 120)[2], 0);
}

TEST_F(Program, AMovieWithoutFfmpegFailsBeforeAnyWork) {
    const CommandResult run =
        mote({"run", "shot.yaml", "--set", "outputs.movie={path: m.mp4}"}, [] { setenv("PATH", "/nowhere", 1); });
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(contains(run.errors, "needs the program ffmpeg"));
    EXPECT_TRUE(folder.files("out").empty());
}

}  // namespace
}  // namespace mote::test
