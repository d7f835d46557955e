// Scenes and flags as people type them.

#include <algorithm>

#include "shot/sequences/frame_path.hpp"
#include "shot/sequences/frame_selection.hpp"
#include "tests/cli/batch_fixture.hpp"

namespace mote::test {
namespace {

TEST_F(BatchFixture, CheckPointsAtEveryErrorAndWarning) {
    folder.write("bad.yaml", "emitters:\n  é: {brust: 1}\n  b: {mass: -1}\n");
    EXPECT_EQ(expect_failure({"check", "bad.yaml"}),
              "bad.yaml:2:8: unknown key 'brust' in emitter 'é'; did you mean 'burst'?\n"
              "    2 |   é: {brust: 1}\n      |       ^\n"
              "bad.yaml:3:13: 'mass' in emitter 'b' must be above 0, not -1\n"
              "    3 |   b: {mass: -1}\n      |             ^\n");
    folder.write("bad.yaml", "emitters:\n\ta: {}\n  b: \"open\n");
    EXPECT_EQ(std::ranges::count(expect_failure({"check", "bad.yaml"}), '^'), 2);

    folder.write("odd.yaml", R"(emitters:
  idle: {on_birth: {emit: orphan}}
  orphan: {}
  late: {burst: 1, position: {keys: {1: [0, 0, 0], 48: [1, 0, 0]}}, on_death: {emit: late}, max_generations: 2}
  brief: {rate: 9, lifetime: 0}
forces: {gravity: {emitters: []}}
outputs: {points: {path: p.#.ply}})");
    const CommandResult odd = mote({"check", "odd.yaml"});
    EXPECT_EQ(odd.printed, "odd.yaml: no errors, 6 warnings\n");
    for (const char* warning :
         {"odd.yaml:2:3: emitter 'idle' emits nothing", "'orphan' emits nothing", "write a frame as 48f",
          "'on_death' in emitter 'late' never happens", "its 'lifetime' is 0", "acts on no emitter"})
        EXPECT_TRUE(contains(odd.errors, warning));
    EXPECT_FALSE(fs::exists(folder.path() / "out"));
}

TEST_F(BatchFixture, SlipsOfTypingAreNamed) {
    folder.write("base.yaml", "emitters: {a: {rate: 9, speed: {mean: 2, spread: 1}}}\nforces: {gravity: {}}");
    const auto cases = std::to_array<std::pair<const char*, const char*>>({
        {"emitters: {a: {color: #ff8800}}", "1:23: # starts a comment"},
        {"emitters: {a: {rate:10}}", "space after the colon"},
        {"emitters: {a: {rate: 10,000}}", "thousands as 1_000"},
        {"emitters: {a: {position: [0,5, 1,5, 2]}}", "decimals with a point"},
        {"outputs: {points: {path: “a.#.ply”}}", "curly quotes"},
        {"outputs: {points: {path: $JOB/a.#.ply}}", "does not expand"},
        {"outputs: {b: {type: points, path: /dev/null/a.#.ply}}", "it is not a folder"},
        {"emitters: {a: {rate: 9, respawn: true}}", "'respawn' in emitter 'a' never happens"},
        {"extends: base.yaml\nforces:\n", "'forces' is empty, which removes"},
        {"extends: base.yaml\nforces: {gravty: null}", "no 'gravty' to remove"},
    });
    for (const auto& [scene, message] : cases) {
        folder.write("a.yaml", scene);
        const std::string said = mote({"check", "a.yaml"}).errors;
        EXPECT_NE(said.find(message), std::string::npos) << scene << ": " << said;
    }
    folder.write("a.yaml", "extends: base.yaml\nemitters: {a: {speed: {min: 1, max: 2}}}");
    EXPECT_EQ(mote({"check", "a.yaml"}).status, 0);
    const std::string twin =
        fmt::format("outputs={{a: {{type: points, path: a.#.ply}}, b: {{type: points, path: {}/o/a.#.ply}}}}",
                    folder.path().string());
    EXPECT_NE(expect_failure({"run", "a.yaml", "-o", "o", "--set", twin.c_str()}).find("the same files as output 'a'"),
              std::string::npos);
}

TEST_F(BatchFixture, FrameNumbersHaveSeveralSpellings) {
    for (const char* name : {"a.###.b", "a.%03d.b", "a.$F3.b", "a.${F3}.b"})
        EXPECT_EQ(FramePath(name).at(7), "a.007.b");
    for (const char* list : {"-9--7,-1-5x3,9", "1,3", "4-5,7"})
        EXPECT_EQ(frame_list(FrameSelection(list).list()), list);
}

}  // namespace
}  // namespace mote::test
