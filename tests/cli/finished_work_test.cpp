// Default settings lose no finished work.

#include <fstream>

#include "io/files/staging.hpp"
#include "io/movies/mp4_reader.hpp"
#include "shot/batch/file_record.hpp"
#include "tests/cli/batch_fixture.hpp"

namespace mote::test {
namespace {

class FinishedWork : public BatchFixture {
protected:
    FinishedWork() { folder.write("fx.yaml", scene); }

    /// Whether every one of those files is still in the folder, as it was.
    bool keeps(const FileMap& before, const std::string& out = "out/fx") const {
        return !before.empty() && std::ranges::includes(folder.files(out), before);
    }

    /// Runs a command with a stand-in for sbatch, and a scancel that notes its arguments.
    CommandResult with_slurm(const std::string& sbatch, const std::vector<const char*>& arguments) const {
        fs::permissions(folder.write("bin/sbatch", "#!/bin/sh\ncat >/dev/null\necho \"$@\" >>sent\n" + sbatch),
                        fs::perms::owner_all);
        fs::permissions(folder.write("bin/scancel", "#!/bin/sh\necho \"$@\" >>cancelled\n"), fs::perms::owner_all);
        return mote(arguments, [&] { setenv("PATH", (folder.path().string() + "/bin:/usr/bin:/bin").c_str(), 1); });
    }

    const std::string scene = clock(5) + R"(camera: {position: [0, 0, 5], resolution: [32, 16]}
emitters: {a: {rate: 500, speed: 2, spread: 30}}
outputs: {points: {path: p.#.ply}, image: {path: i.#.exr}, movie: {path: shot.mp4}}
)";
};

TEST_F(FinishedWork, APreviewGoesToItsOwnFolderWhereverItsOutputsLie) {
    const std::string elsewhere = fmt::format("outputs.image.path={}/far/i.#.exr", folder.path().string());
    const std::vector<const char*> flags{"fx.yaml", "--set", elsewhere.c_str(), "--set",
                                         "outputs.points.path=../p.#.usda"};
    run(flags);
    const FileMap beside = folder.files("out");
    const FileMap far = folder.files("far");
    ASSERT_EQ(far.size(), 6U);
    for (const char* flag : {"--preview", "--guides"}) {
        run(joined(flags, {flag}));
        run(joined(flags, {flag, "--frames", "2", "--set", "seed=3"}));
        EXPECT_TRUE(keeps(beside, "out") && folder.files("far") == far) << flag;
    }
    const FileMap previews = folder.files("out/fx/preview");
    EXPECT_TRUE(previews.contains("shot.mp4") && previews.contains("__/p.5.usda") && previews.contains("__/p.usda"));
    EXPECT_TRUE(previews.contains((folder.path() / "far/i.5.exr").relative_path()));
}

TEST_F(FinishedWork, APreviewUsesTheFinalCacheAndDiffPassesOverIt) {
    run({"fx.yaml"});
    run({"fx.yaml", "-o", "twin"});
    EXPECT_EQ(run({"fx.yaml", "--preview", "--only", "image", "--resume"})["frames_simulated"], 0);
    EXPECT_EQ(mote({"diff", "twin", "out/fx"}).status, 0);

    ASSERT_EQ(mote({"wedge", "fx.yaml", "--vary", "seed=1,2", "-o", "w"}).status, 0);
    const FileMap wedged = folder.files("w");
    ASSERT_EQ(mote({"wedge", "fx.yaml", "--vary", "seed=1,2", "-o", "w", "--preview"}).status, 0);
    EXPECT_TRUE(keeps(wedged, "w") && folder.files("w").contains("preview/contact_sheet.png"));
}

TEST_F(FinishedWork, ATrialIsRefusedUntilItIsMeantAndThenReadersSaySo) {
    run({"fx.yaml"});
    const FileMap finished = folder.files("out/fx");
    for (const char* narrowing : {"--frames=3", "--set=time.frames=[2, 3]"})
        EXPECT_TRUE(
            contains(expect_failure({"run", "fx.yaml", narrowing, "--set", "seed=1"}), "-o DIR, or pass --overwrite"));
    for (const char* range : {"--set=time.frames=[2, 3]", "--set=time.frames=[7, 8]"})
        EXPECT_TRUE(contains(expect_failure({"run", "fx.yaml", "--only", "movie", range}), "with a movie of 2"));
    EXPECT_TRUE(
        contains(expect_failure({"submit", "fx.yaml", "--print", "--frames=3", "--set", "seed=1"}), "--overwrite"));
    run({"fx.yaml", "--set", "seed=1", "--only", "points", "-o", "trial"});
    EXPECT_TRUE(
        contains(expect_failure({"convert", "trial/p.#.ply", "out/fx/p.#.ply", "--frames=3"}), "that a run wrote"));
    EXPECT_TRUE(
        contains(expect_failure({"render", "fx.yaml", "--from", "out/fx/p.#.ply", "--frames", "3", "--radius", "1"}),
                 "--overwrite"));
    EXPECT_TRUE(contains(mote({"check", "fx.yaml", "--frames", "3", "--set", "seed=1"}).errors, "would be refused"));
    EXPECT_TRUE(folder.files("out/fx") == finished);
    EXPECT_EQ(mote({"info", "out/fx/p.#.ply"}).errors, "");

    const std::string mixed = "mixes 2 versions of a shot, in frames 0-2, 4-5 | 3";
    for (const char* consent : {"--overwrite", "--resume"})
        EXPECT_TRUE(contains(mote({"run", "fx.yaml", "--frames", "3", "--set", "seed=1", consent}).errors, mixed));
    EXPECT_TRUE(contains(mote({"info", "out/fx/p.#.ply"}).errors, mixed));
    EXPECT_TRUE(contains(mote({"convert", "out/fx/p.#.ply", "c.#.csv"}).errors, mixed));
    EXPECT_TRUE(contains(mote({"render", "fx.yaml", "--from", "out/fx/p.#.ply", "-o", "again"}).errors, mixed));
    EXPECT_TRUE(contains(expect_failure({"run", "fx.yaml", "--frames", "4", "--set", "seed=2"}), "--overwrite"));

    run({"fx.yaml", "--frames", "3"});
    EXPECT_TRUE(keeps(finished));
    EXPECT_EQ(mote({"info", "out/fx/p.#.ply"}).errors, "");
}

TEST_F(FinishedWork, AFrameRenderedFromTheShotsOwnCacheIsOfTheSameVersion) {
    run({"fx.yaml"});
    run({"fx.yaml", "--from", "out/fx/p.#.ply", "--frames", "3"}, "render");
    EXPECT_EQ(mote({"info", "out/fx/i.#.exr"}).errors, "");
}

TEST_F(FinishedWork, UnfinishedFramesAndWholeRunsNeedNoFlag) {
    for (const char* seed : {"seed=1", "seed=2"}) run({"fx.yaml", "--frames", "3", "--set", seed});
    for (const char* seed : {"seed=1", "seed=2"}) run({"fx.yaml", "--set", seed});
    EXPECT_EQ(run({"fx.yaml", "--frames", "3", "--resume"})["files_written"], 3);
}

TEST_F(FinishedWork, RecordsOfTheFirstReleaseStillVouchForTheirFiles) {
    run({"fx.yaml"});
    for (const auto& entry : fs::directory_iterator(records_folder(folder.path() / "out/fx"))) {
        const FileRecord record = FileRecord::read(entry.path());
        std::ofstream(entry.path()) << record.cache_key << '\n' << record.build << '\n' << record.content << '\n';
    }
    EXPECT_EQ(run({"fx.yaml", "--resume"})["files_written"], 0);
    EXPECT_TRUE(contains(expect_failure({"run", "fx.yaml", "--frames", "3", "--set", "seed=1"}), "--overwrite"));
    EXPECT_TRUE(
        contains(expect_failure({"run", "fx.yaml", "--only=movie", "--set=time.frames=[1, 1]"}), "has 6 frames"));
    run({"fx.yaml", "--frames", "3"});
    EXPECT_EQ(read_movie_info(folder.path() / "out/fx/shot.mp4").frames, 6U);
}

TEST_F(FinishedWork, APartOfAMovieGetsItsOwnNameOnlyBesideTheWhole) {
    const auto frames_of = [&](const char* name) { return read_movie_info(folder.path() / "out/fx" / name).frames; };
    for (const char* frames : {"1-2", "1-3"}) run({"fx.yaml", "--frames", frames});
    EXPECT_EQ(frames_of("shot.mp4"), 3U);
    run({"fx.yaml"});
    run({"fx.yaml", "--frames", "1-2"});
    run({"fx.yaml", "--frames", "4", "--resume", "--set", "seed=5"});
    EXPECT_EQ(frames_of("shot.mp4"), 6U);
    EXPECT_EQ(frames_of("shot.part.mp4"), 1U);
}

TEST_F(FinishedWork, OnlyTheRunThatCompletesTheShotRemovesOtherCheckpoints) {
    run({"fx.yaml", "--checkpoints-only", "--frames", "2"});
    const fs::path real = checkpoint_files("out/fx").at(0);
    run({"fx.yaml", "--set", "time.frames=[4, 4]"});
    run({"fx.yaml", "--set", "seed=1", "--checkpoints-only", "--frames", "2"});
    run({"fx.yaml", "--set", "seed=1", "--preview"});
    run({"fx.yaml", "--set", "seed=1", "--frames", "5"});
    run({"fx.yaml", "--set", "seed=1", "--only", "image"});
    run({"fx.yaml", "--set", "seed=1", "--only", "points"});
    EXPECT_TRUE(fs::exists(real));
    run({"fx.yaml", "--set", "seed=1", "--only", "movie"});
    EXPECT_FALSE(fs::exists(real));
}

TEST_F(FinishedWork, TwoScenesOfOneNameDoNotShareTheDefaultFolder) {
    folder.write("other/fx.yaml", clock(0) + "emitters: {a: {burst: 7}}\noutputs: {points: {path: other.ply}}");
    folder.write("same/fx.yaml", scene + "seed: 2");
    run({"fx.yaml"});
    const FileMap finished = folder.files("out/fx");
    for (const char* other : {"other/fx.yaml", "same/fx.yaml"}) {
        EXPECT_TRUE(
            contains(expect_failure({"run", other, "--resume"}), "out/fx holds the outputs of another scene, fx.yaml"));
        EXPECT_TRUE(contains(expect_failure({"submit", other, "--print"}), "another scene"));
    }
    EXPECT_TRUE(folder.files("out/fx") == finished);

    fs::create_directory(folder.path() / "moved");
    fs::rename(folder.path() / "fx.yaml", folder.path() / "moved/fx.yaml");
    run({"moved/fx.yaml"});
    run({"same/fx.yaml", "--overwrite"});
    run({"same/fx.yaml", "--set", "seed=3"});
    EXPECT_TRUE(contains(expect_failure({"run", "moved/fx.yaml"}), "same/fx.yaml"));
    run({"moved/fx.yaml", "-o", "out/fx"});
}

TEST_F(FinishedWork, ConvertSparesItsInputsAndFilesOfOtherKinds) {
    for (const int frame : {1, 2, 11})
        folder.write(fmt::format("c/p{}.csv", frame), fmt::format("x,y,z\n{},0,0\n", frame));
    folder.write("c/q.usda", "#usda 1.0\n# my own layer\n");
    folder.write("c/budget.csv", "item,cost\nfarm,9\n");
    folder.write("c/mesh.ply", "ply\nformat ascii 1.0\nelement vertex 0\nelement face 1\nend_header\n");
    const FileMap before = folder.files("c");
    EXPECT_TRUE(contains(expect_failure({"convert", "c/p#.csv", "c/p1#.csv", "--frames", "1", "--overwrite"}),
                         "the input c/p11.csv"));
    EXPECT_TRUE(contains(expect_failure({"convert", "c/p#.csv", "c/q.#.usda"}), "--overwrite"));
    for (const char* other : {"c/budget.csv", "c/mesh.ply"})
        EXPECT_TRUE(contains(expect_failure({"convert", "c/p1.csv", other}), "is no point cache"));
    EXPECT_TRUE(
        contains(expect_failure({"run", "fx.yaml", "-o", "c", "--set", "outputs.points.path=q.#.usda"}), "USD stage"));
    EXPECT_TRUE(folder.files("c") == before);

    EXPECT_EQ(mote({"convert", "c/p#.csv", "c/q.#.usda", "--overwrite"}).status, 0);
    EXPECT_EQ(mote({"convert", "c/p#.csv", "c/q.#.usda"}).status, 0);
    EXPECT_TRUE(contains(expect_failure({"convert", "c/p#.csv", "c/q_#.usda"}), "--overwrite"));
    folder.write("c/q.usda", folder.files("c").at("q.usda") + "# A note.\n");
    EXPECT_TRUE(contains(expect_failure({"convert", "c/p#.csv", "c/q.#.usda"}), "--overwrite"));
}

TEST_F(FinishedWork, ARunRemovesOnlyTemporaryFilesThatAreSurelyAbandoned) {
    const std::string living = next_staging_name();
    const pid_t ended = start({"--version"});
    wait_for(ended);
    const std::string killed = fmt::format("{}{}-0.part", living.substr(0, living.find('-') + 1), ended);
    const std::string remote = fmt::format("0123456789abcdef-{}-0.part", ended);
    for (const std::string& name : {living, killed, remote, std::string("old.part")})
        folder.write("out/fx/.mote/staging/" + name, "half a frame");
    fs::last_write_time(folder.path() / "out/fx/.mote/staging/old.part",
                        fs::file_time_type::clock::now() - std::chrono::hours(49));
    run({"fx.yaml"});
    EXPECT_EQ(folder.files("out/fx/.mote/staging"), (FileMap{{living, "half a frame"}, {remote, "half a frame"}}));
}

TEST_F(FinishedWork, EveryOutputIsSyncedBeforeItTakesItsName) {
    const std::string command =
        fmt::format("cd '{}' && strace -f -y -o calls -e trace=fdatasync,/rename {} run fx.yaml 2>log",
                    folder.path().string(), MOTE_PROGRAM);
    if (std::system("strace -o /dev/null true") != 0) GTEST_SKIP() << "This process may not trace another.";
    static_cast<void>(std::system(command.c_str()) == 0);  // LeakSanitizer fails at the end under a tracer.
    const std::string calls = read_file(folder.path() / "calls");
    const FileMap files = folder.files("out/fx");
    ASSERT_EQ(files.size(), 13U) << read_file(folder.path() / "log");
    for (const auto& [name, content] : files) {
        const std::size_t renamed = calls.find(fmt::format(".part\", \"out/fx/{}\"", name));
        ASSERT_NE(renamed, std::string::npos) << name;
        const std::size_t begin = calls.rfind('/', renamed);
        EXPECT_LT(calls.find(calls.substr(begin, renamed - begin) + ".part>"), renamed) << name;
    }
}

TEST_F(FinishedWork, RenderingFromACacheSaysThatAnEditedEmitterChangesNothing) {
    run({"fx.yaml", "--only", "points"});
    const auto log = [&] { return mote({"render", "fx.yaml", "--from", "out/fx/p.#.ply", "-o", "again"}).errors; };
    folder.write("fx.yaml", scene + "render: {background: 0.1}");
    EXPECT_FALSE(contains(log(), "warning"));
    std::string edited = scene;
    folder.write("fx.yaml", edited.replace(edited.find("speed"), 0, "radius: 1, "));
    EXPECT_TRUE(contains(log(), "'emitters' or 'forces' are not those that made out/fx/p.#.ply"));
}

TEST_F(FinishedWork, SlurmJobsStayOnOneClusterAndAreCancelledThere) {
    const CommandResult refused =
        with_slurm("[ $(wc -l <sent) -lt 3 ] && printf 'Welcome\\n10%s;gpu\\n' $(wc -l <sent)",
                   {"submit", "fx.yaml", "--sbatch=--clusters=cpu,gpu"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(contains(read_file(folder.path() / "sent"), "afterok:101 --kill-on-invalid-dep=yes --clusters=gpu"));
    EXPECT_EQ(read_file(folder.path() / "cancelled"), "--clusters=gpu 101\n--clusters=gpu 102\n");
}

TEST_F(FinishedWork, SlurmMayBeQuietAndItsArrayThrottled) {
    const CommandResult sent =
        with_slurm("case \"$*\" in *--quiet*) ;; *) echo 7 ;; esac",
                   {"submit", "fx.yaml", "--sbatch=--quiet", "--chunk", "2", "--max-running", "2"});
    EXPECT_EQ(sent.printed, "simulate 7\nframes 7\nmovie 7\n") << sent.errors;
    EXPECT_TRUE(contains(read_file(folder.path() / "sent"), "--array=0-2%2"));
    EXPECT_TRUE(
        contains(with_slurm("true", {"submit", "fx.yaml"}).errors, "took the job 'simulate' but printed no id"));
    EXPECT_TRUE(contains(expect_failure({"submit", "fx.yaml", "--sbatch=--array=%4"}), "--max-running"));
}

TEST_F(FinishedWork, DiffComparesMoviesAndMissesNoFrameThatIsAskedFor) {
    run({"fx.yaml"});
    const std::map<std::string, std::string> findings{{"--frames=1-2", "the length is 6 frames in A, 2 frames in B"},
                                                      {"--set=time.fps=25", "the frame rate is 24 in A, 25 in B"},
                                                      {"--preview", "the size is 32 x 16 in A, 8 x 4 in B"}};
    for (const auto& [flag, finding] : findings) {
        fs::remove_all(folder.path() / "b");
        run({"fx.yaml", "--only", "movie", "-o", "b", flag.c_str()});
        const CommandResult compared =
            mote({"diff", "out/fx/shot.mp4", flag == "--preview" ? "b/preview/shot.mp4" : "b/shot.mp4"});
        EXPECT_EQ(compared.status, 1);
        EXPECT_TRUE(contains(compared.printed, finding));
    }
    EXPECT_TRUE(contains(expect_failure({"diff", "out/fx", "out/fx", "--frames", "4-6"}), "has frame 6"));
    run({"fx.yaml", "--only", "movie", "-o", "c", "--preview"});
    EXPECT_TRUE(contains(expect_failure({"diff", "c", "c"}), "unless you name c/preview"));
}

}  // namespace
}  // namespace mote::test
