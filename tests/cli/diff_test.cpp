#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfMultiPartOutputFile.h>
#include <OpenEXR/ImfOutputPart.h>
#include <OpenEXR/ImfPartType.h>

#include <nlohmann/json.hpp>

#include "io/images/png_writer.hpp"
#include "tests/cli/cli_fixture.hpp"

namespace mote::test {
namespace {

class Diffing : public CliFixture {
protected:
    CommandResult diff(const std::vector<const char*>& arguments) const { return mote(joined({"diff"}, arguments)); }

    /// A hundred particles with ids from 5000, as CSV, in which `changed` replaces some rows.
    void write_cloud(const std::string& name, const std::map<int, std::string>& changed = {},
                     bool is_reversed = false) const {
        std::string text = "id,x,y,z,age\n";
        for (int i = 0; i < 100; ++i) {
            const int id = 5000 + (is_reversed ? 99 - i : i);
            const std::string row = changed.contains(id) ? changed.at(id) : fmt::format("{},0,0,1", id % 100);
            text += row.empty() ? "" : fmt::format("{},{}\n", id, row);
        }
        folder.write(name, text);
    }

    struct ExrSample {
        std::vector<const char*> parts{"only"}, channels{"R", "G"};
        Imath::Box2i data{{0, 0}, {7, 7}}, display{{0, 0}, {7, 7}};
        float aspect = 1;
        float middle = 1;  // Of pixel (3, 4), in the last channel of the last part. All else is 0.
    };

    const char* write_sample(const char* name, const ExrSample& sample) const {
        std::vector<Imf::Header> headers;
        for (const char* part : sample.parts) {
            Imf::Header& header = headers.emplace_back(sample.display, sample.data, sample.aspect);
            header.setName(part);
            header.setType(Imf::SCANLINEIMAGE);
            for (const char* channel : sample.channels) header.channels().insert(channel, Imf::Channel(Imf::FLOAT));
        }
        Imf::MultiPartOutputFile file((folder.path() / name).c_str(), headers.data(), static_cast<int>(headers.size()));
        for (int index = 0; index < file.parts(); ++index) {
            std::array<float, 64> pixels{};
            pixels[4 * 8 + 3] = index + 1 == file.parts() ? sample.middle : 0;
            Imf::FrameBuffer slices;
            slices.insert(sample.channels.back(), {Imf::FLOAT, reinterpret_cast<char*>(pixels.data()), 4, 32});
            Imf::OutputPart part(file, index);
            part.setFrameBuffer(slices);
            part.writePixels(sample.data.size().y + 1);
        }
        return name;
    }
};

TEST_F(Diffing, MatchesParticlesByIdAndNamesTheWorst) {
    write_cloud("a.csv");
    write_cloud("reversed.csv", {}, true);
    ASSERT_EQ(mote({"convert", "reversed.csv", "reversed.bgeo"}).status, 0);
    EXPECT_EQ(diff({"a.csv", "reversed.bgeo"}).status, 0);
    write_cloud("b.csv", {{5010, "10,0.25,0,1"}, {5042, "42.5,0,0,1"}, {5099, ""}}, true);
    const CommandResult finished = diff({"a.csv", "b.csv"});
    EXPECT_EQ(finished.status, 1);
    EXPECT_EQ(finished.printed,
              "a.csv:\n  the particle count is 100 in A, 99 in B\n  1 particle is only in A: id 5099\n"
              "  position: 2 of 99 particles differ; most, by 0.5, at id 5042: (42, 0, 0) in A, (42.5, 0, 0) in B\nthe "
              "files differ\n");
    const auto json = nlohmann::json::parse(diff({"a.csv", "b.csv", "--json"}).printed);
    EXPECT_EQ(json["same"], false);
    EXPECT_EQ(json["files"][0]["values"][0]["worst"]["id"], 5042);
    EXPECT_EQ(json["files"][0]["values"][0]["max_difference"], 0.5);
}

TEST_F(Diffing, AllowsOnlyWhatItIsToldTo) {
    write_cloud("a.csv");
    write_cloud("b.csv", {{5010, "10,0.25,0,1"}, {5042, "42.5,0,0,3"}});
    write_cloud("nan.csv", {{5007, "nan,0,0,1"}});
    const auto status = [&](const char* other, std::vector<const char*> flags) {
        flags.insert(flags.begin(), {"a.csv", other});
        return diff(flags).status;
    };
    EXPECT_EQ(status("b.csv", {"--tolerance", "2"}), 0);
    EXPECT_EQ(status("b.csv", {"--tolerance", "0.5"}), 1);
    EXPECT_EQ(status("b.csv", {"--tolerance", "age=2", "--tolerance", "0.5"}), 0);
    EXPECT_EQ(status("b.csv", {"--tolerance", "2", "--tolerance", "position=0.49"}), 1);
    EXPECT_EQ(status("b.csv", {"--tolerance", "0.5", "--ignore", "age"}), 0);
    EXPECT_EQ(status("b.csv", {"--outliers", "2%"}), 0);
    EXPECT_EQ(status("b.csv", {"--outliers", "0.019"}), 1);
    EXPECT_EQ(status("nan.csv", {"--tolerance", "1e300", "--outliers", "50%"}), 1);
    EXPECT_EQ(diff({"nan.csv", "nan.csv"}).status, 0);
    for (const char* bad : {"-1", "nan", "=1", "postion=1"}) EXPECT_EQ(status("a.csv", {"--tolerance", bad}), 2) << bad;
    EXPECT_EQ(status("a.csv", {"--outliers", "5"}), 2);
}

TEST_F(Diffing, TellsApartAttributesTextAndHugeIntegers) {
    folder.write("a.csv", "x,y,z,big,kind\n0,0,0,9007199254740993,ash\n");
    for (const auto& [text, finding] :
         {std::pair("x,y,z,big\n0,0,0,9007199254740993\n", "attribute 'kind' is only in A"),
          {"x,y,z,big,kind\n0,0,0,9007199254740992,ash\n", "9007199254740993 in A, 9007199254740992 in B"},
          {"x,y,z,big,kind\n0,0,0,9007199254740993,soot\n", "'ash' in A, 'soot' in B"},
          {"x,y,z,big,kind\n0,0,0,9007199254740993,1\n", "is 1 word in A, 1 number in B"}}) {
        folder.write("b.csv", text);
        EXPECT_TRUE(contains(diff({"a.csv", "b.csv"}).printed, finding));
    }
}

TEST_F(Diffing, SaysWhatItDidNotRead) {
    folder.write("a.1001.v2.ply",
                 "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float "
                 "z\nproperty list uchar int near\nend_header\n0 0 0 1 9\n");
    EXPECT_EQ(diff({"a.1001.v2.ply", "a.1001.v2.ply"}).printed,
              "not compared: the list property 'near'\nthe files match\n");
    EXPECT_TRUE(contains(diff({"a.1001.v2.ply", "a.1001.v2.ply", "--json"}).printed, "\"frame\": 1001"));
}

TEST_F(Diffing, ComparesImagesOverTheDisplayWindow) {
    write_sample("a.exr", {});
    const auto against = [&](const ExrSample& sample) {
        return diff({"a.exr", write_sample("b.exr", sample), "--tolerance", "0.1"}).printed;
    };
    EXPECT_TRUE(contains(against({.data = {{2, 3}, {4, 4}}}), "the files match"));
    EXPECT_TRUE(contains(against({.data = {{0, 0}, {2, 7}}}),
                         "G: 1 of 64 pixels differs by more than 0.1; most, by 1, at pixel (3, 4): 1 in A, 0 in B"));
    EXPECT_TRUE(contains(against({.middle = std::nanf("")}), "beyond any tolerance, at pixel (3, 4)"));
    EXPECT_TRUE(contains(against({.channels = {"G"}}), "channel 'R' is only in A"));
    EXPECT_TRUE(contains(against({.display = {{0, 0}, {8, 7}}}), "the display window is 8 x 8 in A, 9 x 8 in B"));
    EXPECT_TRUE(contains(against({.aspect = 2}), "the pixel aspect is 1 in A, 2 in B"));
    write_sample("a.exr", {.parts = {"left", "right"}});
    EXPECT_TRUE(contains(against({.parts = {"left", "right"}, .middle = 2}), "right/G: 1 of 64"));
    EXPECT_TRUE(contains(against({.parts = {"right"}}), "part 'left' is only in A"));

    folder.write("a.png", encode_png({2, 1, 3, {0, 0, 0, 10, 20, 30}}));
    folder.write("b.png", encode_png({2, 1, 3, {0, 0, 0, 10, 21, 30}}));
    EXPECT_TRUE(
        contains(diff({"a.png", "b.png"}).printed, "G: 1 of 2 pixels differs; most, by 0.003922, at pixel (1, 0)"));
    EXPECT_TRUE(contains(diff({"a.png", "a.exr"}).printed, "differ"));
}

TEST_F(Diffing, ComparesMeshesByVertexFaceAndNormal) {
    const std::string corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    folder.write("a.obj", corners + "vn 0 0 1\nf 1//1 2//1 3//1\n");
    for (const auto& [text, finding] :
         {std::pair(corners + "vn 0 0 1.0\nf -3//1 -2//1 -1//1\n", "the files match"),
          {corners + "vn 0 0 1\nf 1//1 3//1 2//1\n", "triangle 0 is (0, 1, 2) in A, (0, 2, 1) in B"},
          {corners + "vn 0 1 0\nf 1//1 2//1 3//1\n", "normal: 3 of 3 vertices differ"},
          {corners + "vn 0 1 0\nvn 0 0 1\nf 1//2 2//2 3//2\n", "the files match"},
          {"v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nf 1//1 2//1 3//1\n", "attribute 'color' is only in B"},
          {"v 0 0 0\nv 1 0 0\nv 0 3 0\nvn 0 0 1\nf 1//1 2//1 3//1\n", "by 2, at vertex 2"}}) {
        folder.write("b.obj", text);
        EXPECT_TRUE(contains(diff({"a.obj", "b.obj"}).printed, finding));
    }
}

TEST_F(Diffing, FindsTheFirstFrameInFoldersAndSequences) {
    for (const int frame : {-2, 9, 10, 11}) {
        write_cloud(fmt::format("a/v2/p.{}.csv", frame));
        write_cloud(fmt::format("b/v2/p.{}.csv", frame), {{5003, fmt::format("3,{},0,1", max(frame - 8, 0))}});
    }
    folder.write("a/.mote/1.part", "x");
    for (const CommandResult& finished : {diff({"a", "b"}), diff({"a/v2/p.#.csv", "b/v2/p.$F.csv"})}) {
        EXPECT_EQ(finished.status, 1);
        EXPECT_TRUE(finished.printed.starts_with("first difference: frame 9\n"));
        EXPECT_TRUE(finished.printed.ends_with("3 of 4 pairs of files differ, in frames 9-11\n"));
    }
    EXPECT_EQ(diff({"a", "b", "--frames=-2"}).status, 0);
    EXPECT_EQ(diff({"a", "b", "--tolerance", "3"}).status, 0);
    folder.write("a/log.txt", "one");
    folder.write("b/log.txt", "once");
    EXPECT_TRUE(contains(diff({"a", "b", "--tolerance", "3"}).printed, "log.txt:\n  byte 2 differs"));
    EXPECT_EQ(diff({"a", "b", "--tolerance", "3", "--exclude", "*.txt"}).status, 0);
    std::filesystem::remove(folder.path() / "b/v2/p.-2.csv");
    EXPECT_TRUE(contains(diff({"a", "b"}).printed, "frame -2, v2/p.-2.csv:\n  the file is missing from B"));
}

TEST_F(Diffing, NeverPassesWhatItCouldNotCompare) {
    for (const char* side : {"a", "b"}) std::filesystem::create_directory(folder.path() / side);
    EXPECT_EQ(diff({"a", "b"}).status, 2);
    for (const char* name : {"a/notes.txt", "b/notes.txt"}) folder.write(name, "the same");
    EXPECT_TRUE(contains(diff({"a", "b"}).errors, "there is nothing to compare"));
    EXPECT_EQ(diff({"a/notes.txt", "b/notes.txt"}).status, 2);
    EXPECT_EQ(diff({"a/p.####.ply", "b/p.####.ply"}).status, 2);
    for (const char* name : {"a/p.1.csv", "b/p.1.csv"}) write_cloud(name);
    EXPECT_EQ(diff({"a", "b"}).status, 0);
    EXPECT_EQ(diff({"a", "absent"}).status, 2);
    EXPECT_EQ(diff({"a", "b/p.1.csv"}).status, 2);
    EXPECT_EQ(diff({"a", "b", "--ignore", "position", "--ignore", "age"}).status, 2);
    for (const char* name : {"p.2.ply", "p.2.csv", "p.2.usda", "i.2.exr", "v.2.vdb", "m.mp4"}) {
        for (const char* side : {"a/", "b/"}) folder.write(side + std::string(name), "");
        const CommandResult finished = diff({"a", "b"});
        EXPECT_EQ(finished.status, 2);
        EXPECT_TRUE(contains(finished.errors, name));
    }
}

TEST_F(Diffing, ReportsInOnePageWhereNamesStayText) {
    const std::string name = "<img src=x onerror='alert(1)'>&\"";
    for (const int frame : {1, 2}) {
        write_cloud(fmt::format("a/{}.{}.csv", name, frame));
        write_cloud(fmt::format("b/{}.{}.csv", name, frame), {{5003, fmt::format("3,{},0,1", frame)}});
    }
    for (int run = 0; run < 2; ++run)
        EXPECT_TRUE(contains(diff({"a", "b", "--report", "b/report"}).printed, "2 of 2 pairs"));
    const FileMap report = folder.files("b/report");
    ASSERT_EQ(report.size(), 1U);
    const std::string& page = report.at("index.html");
    EXPECT_EQ(page.find("<img src=x"), std::string::npos);
    EXPECT_EQ(page.find("http:"), std::string::npos);
    for (const char* part : {"&#60;img src=x onerror=&#39;alert(1)&#39;&#62;&#38;&#34;.2.csv", "<polyline",
                             "type=\"range\"", R"(alt="Heat map" src="data:image/png;base64,iVBORw0KGgo)"})
        EXPECT_TRUE(contains(page, part));
}

TEST_F(Diffing, ComparesUvsWhereAQuadIsSplitAnotherWay) {
    const auto quad = [&](const char* name, double y, int u) {
        folder.write(
            name,
            fmt::format("v 0 0 0\nv 1 {} 0\nv 2 0 0\nv 1 2 0\nvt {} 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n", y,
                        u));
    };
    quad("a.obj", 0.001, 0);
    quad("b.obj", -0.001, 0);
    quad("c.obj", -0.001, 9);
    EXPECT_EQ(diff({"a.obj", "b.obj", "--tolerance", "0.01"}).status, 0);
    EXPECT_TRUE(contains(diff({"a.obj", "c.obj", "--tolerance", "0.01"}).printed, "uv"));
}

}  // namespace
}  // namespace mote::test
