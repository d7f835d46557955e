#include <algorithm>
#include <random>

#include "core/runtime/byte_order.hpp"
#include "core/runtime/parallel.hpp"
#include "io/files/file_format.hpp"
#include "io/files/input_file.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "io/points/readers.hpp"
#include "io/scenes/object_selection.hpp"
#include "shot/compare/comparison.hpp"
#include "tests/io/cache_samples.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

PointTable parsed(std::string_view bytes) {
    if (!is_scene_format(sniff_format(bytes))) return parse_points(SharedBytes::copy_of(bytes));
    const ObjectSelection points(parse_scene_file(SharedBytes::copy_of(bytes), "cache"), "",
                                 ObjectSelection::Use::points);
    return points_at(points, points.start());
}

const Column& column_of(const PointTable& table, std::string_view name) {
    return table.columns.at(std::ranges::find(table.columns, name, &Column::name) - table.columns.begin());
}

std::vector<double> values_of(const PointTable& table, std::string_view name) {
    std::vector<double> values;
    for (std::size_t row = 0; row < table.count; ++row) {
        for (const StridedView& numbers : column_of(table, name).components) values.push_back(numbers.at(row));
    }
    return values;
}

struct Written {
    std::string bytes, warnings;
    PointTable table;
};

Written rewritten(const PointTable& table, std::string_view extension) {
    const TempFolder folder;
    Written written;
    StagedFile file(folder.path() / "cache");
    write_points(table, extension, file, [&](const std::string& text) { written.warnings += text + "\n"; });
    file.commit();
    written.bytes = read_file(folder.path() / "cache");
    written.table = read_points(folder.path() / "cache");
    return written;
}

std::vector<std::string> differences(const PointTable& a, const PointTable& b) {
    return compare_contents(a, b, DiffCriteria()).findings();
}

std::vector<std::string> foreign_samples() {
    std::vector samples{sample_ply("ascii"),      sample_ply("binary_little_endian"), sample_ply("binary_big_endian"),
                        sample_classic_bgeo(),    gzipped(sample_classic_bgeo()),     sample_geo_text(),
                        sample_geo_binary(false), gzipped(sample_geo_binary(true)),   sample_prt1(),
                        sample_prt2("zlib", true)};
    for (const char* scheme : {"uncompressed", "transpose", "transpose-zlib", "lz4", "transpose-lz4"})
        samples.push_back(sample_prt2(scheme));
    return samples;
}

TEST(ForeignCaches, AreReadByContent) {
    for (const std::string& sample : foreign_samples()) {
        const PointTable table = parsed(sample);
        SCOPED_TRACE(table.format);
        EXPECT_EQ(values_of(table, "position"), (std::vector<double>{0, 0, 0.5, 1, 2, 0.5, 2, 4, 0.5}));
        EXPECT_EQ(values_of(table, "id"), (std::vector<double>{7, 8, 9}));
        EXPECT_EQ(values_of(table, "heat"), (std::vector<double>{300, 301, 302}));
        EXPECT_NE(table.find("id"), nullptr);
    }
    EXPECT_NEAR(values_of(parsed(sample_ply("ascii")), "color").at(1), 0.5029, 1e-4);
    EXPECT_EQ(values_of(parsed(sample_prt1()), "age"), (std::vector<double>{0, 0.25, 0.5}));
    EXPECT_EQ(parsed(sample_prt2("zlib")).fps->frames, 30000);
    EXPECT_EQ(parsed(sample_geo_text()).skipped, std::vector<std::string>{"the arraydata attribute 'near'"});
    for (const PointTable& table : {parsed(sample_geo_text()), parsed(sample_classic_bgeo())}) {
        EXPECT_EQ(column_of(table, "kind").string_at(0, 0), "");
        EXPECT_EQ(column_of(table, "kind").string_at(2, 0), "soot");
    }
}

TEST(ForeignCaches, AreRefusedByNameWithAWayOut) {
    EXPECT_TRUE(contains(error_of([] { parsed("FOR4...."); }), "is a Maya nCache; convert it to .bgeo"));
    EXPECT_TRUE(contains(error_of([] { parsed("what"); }), "PLY, Houdini's geometry, PRT, VDB and CSV"));
    EXPECT_TRUE(contains(error_of([] { parsed(sample_prt2("zstd")); }), "compressed by 'zstd'"));
}

TEST(ForeignCaches, ACountLargerThanTheFileIsRefusedBeforeAllocating) {
    const auto with = [](std::string bytes, std::string_view old, std::string_view fresh) {
        return bytes.replace(bytes.find(old), old.size(), fresh);
    };
    using namespace std::string_literals;
    for (const std::string& lie : {with(sample_ply("ascii"), "vertex 3", "vertex 2000000000"),
                                   with(sample_ply("binary_big_endian"), "vertex 3", "vertex 2000000000"),
                                   with(sample_classic_bgeo(), "\0\0\0\3"s, "\x77\x35\x94\0"s),
                                   with(sample_prt1(), "\3\0\0\0\0\0\0\0"s, "\0\x94\x35\x77\0\0\0\0"s),
                                   with(sample_prt2("lz4"), "\3\0\0\0\0\0\0\0\2"s, "\0\x94\x35\x77\0\0\0\0\2"s),
                                   with(sample_geo_text(), "count\",3", "count\",2000000000"),
                                   with(sample_geo_binary(false), "count\x11\3", "count\x13\0\x94\x35\x77"s)})
        EXPECT_TRUE(contains(error_of([&] { parsed(lie); }), "2000000000"));
}

const std::string sprays = R"(time: {fps: "24000/1001", frames: [-1, 3]}
emitters:
  "a \"b\" é,\nc": {shape: sphere, rate: 4000, direction: random, speed: 24, radius: {min: 1e-6, max: 0.2}, color: [8, 0.5, 0], opacity: 0.25}
  far: {position: [1e6, 0, -3e-7], rate: 100, lifetime: 9, angle: 30, mass: 3}
)";

TEST(OwnCaches, ReadBackExactlyInEveryFormat) {
    const std::vector<Frame> frames = simulate(sprays);
    ASSERT_GT(frames.back().count, 500U);
    for (const std::string_view extension : point_extensions()) {
        if (extension == ".usdc") continue;
        for (const Frame* frame : {&frames.front(), &frames.back()}) {
            SCOPED_TRACE(extension);
            const PointTable table = table_of(*frame, AttributeSet::all());
            const Written written = rewritten(table, extension);
            EXPECT_EQ(written.warnings, "");
            EXPECT_EQ(differences(table, written.table), std::vector<std::string>());
            EXPECT_EQ(frame_of(written.table, {Attribute::id}).id, frame->id);
            if (extension == ".csv") continue;
            EXPECT_EQ(written.table.frame, frame->number);
            EXPECT_EQ(written.table.fps->per_second(), 24000 / 1001.0);
            EXPECT_EQ(written.table.emitter_names, (std::vector<std::string>{"a \"b\" é,\nc", "far"}));
        }
    }
}

TEST(OwnCaches, AreTheSameBytesOnAnyThreadCount) {
    const Frame frame = last_frame(clock(0) + "emitters: {a: {shape: box, burst: 30000}}");
    for (const std::string_view extension : point_extensions()) {
        if (extension == ".usdc") continue;
        std::array<std::string, 2> bytes;
        for (const int threads : {1, 5})
            with_threads(threads, [&] {
                bytes.at(threads / 5) = rewritten(table_of(frame, AttributeSet::all()), extension).bytes;
            });
        EXPECT_GT(bytes[0].size(), 30000U) << extension;
        EXPECT_TRUE(bytes[0] == bytes[1]) << extension;
    }
}

TEST(OwnCaches, UseEachFormatsNamesAndUnits) {
    const Frame frame = last_frame(clock(0) + "emitters: {a: {position: [1, 2, 3], burst: 1, radius: 0.25}}");
    const auto bytes = [&](std::string_view extension, AttributeSet attributes) {
        return rewritten(table_of(frame, attributes), extension).bytes;
    };
    EXPECT_EQ(bytes(".csv", AttributeSet::all()),
              "x,y,z,vx,vy,vz,radius,red,green,blue,alpha,id,emitter,age,life,mass,angle\n1,2,3,0,0,0,0.25,1,1,1,1,0,0,"
              "0,1e+09,1,0\n");
    const AttributeSet few{Attribute::position, Attribute::radius, Attribute::color};
    EXPECT_TRUE(contains(bytes(".usda", few), "float[] widths.timeSamples = {\n        0: [0.5],"));
    EXPECT_TRUE(contains(bytes(".usda", few), "0: [(0.75, 1.75, 2.75), (1.25, 2.25, 3.25)],"));

    std::string row;
    for (const float value : {1.F, 2.F, 3.F, 1.F, 0.25F}) append_big_endian(row, value);
    for (const std::string& part : {row, std::string("pscale"), std::string("Cd")})
        EXPECT_TRUE(contains(bytes(".bgeo", few), part));
    const std::string prt = bytes(".prt", few);
    EXPECT_LT(prt.find("Color"), prt.find("Radius"));
    EXPECT_NE(prt.find("Radius"), std::string::npos);
}

TEST(OwnCaches, TextHoldsEveryFloat) {
    std::mt19937 random(1);
    // The shortest text for the first is so near halfway that going through a double misses it.
    std::vector<float> values{7.038531e-26F, -0.0F, 1e-45F, 3.4028235e38F, 16777216.F, 8.589973e9F};
    while (values.size() < 30000) {
        const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
        if (std::isfinite(value)) values.push_back(value);
    }
    PointTable table;
    table.count = values.size() / 3;
    table.add("position", StridedView::of(values.data(), 3), 3).is_standard = true;
    for (const char* extension : {".csv", ".usda"})
        EXPECT_TRUE(values_of(rewritten(table, extension).table, "position") ==
                    std::vector<double>(values.begin(), values.end()));
}

const std::string unknown_columns =
    "x,y,z,heat,rest_0,rest_1,rest_2,uv_0,uv_1,m_0,m_1,m_2,m_3,m_4,survey,big,small,kind\n"
    "1,2,3,0.1,1.5,2.5,3.5,0.5,1.0,1,2,3,4,5,4500000.125001,9007199254740993,-4,\"'=1+1, \"\"a\"\"\"\n"
    "4,5,6,nan,4.5,5.5,6.5,0.0,0.5,6,7,8,9,0,4500001.5,2,5,\n";

TEST(Conversion, KeepsUnknownAttributesAndSaysWhatItCannot) {
    const PointTable table = parsed(unknown_columns);
    EXPECT_EQ(column_of(table, "rest").type_name(), "float32[3]");
    EXPECT_EQ(column_of(table, "kind").string_at(0, 0), "=1+1, \"a\"");
    EXPECT_EQ(rewritten(table, ".csv").bytes, unknown_columns);
    using Lines = std::vector<std::string>;
    for (const char* extension : {".usda", ".vdb", ".bgeo.sc"})
        EXPECT_EQ(differences(table, rewritten(table, extension).table), Lines()) << extension;
    for (const char* extension : {".prt", ".abc"})
        EXPECT_EQ(differences(table, rewritten(table, extension).table), Lines{"attribute 'kind' is only in A"});

    const Written ply = rewritten(table, ".ply");
    EXPECT_EQ(ply.warnings,
              "'big' is left out: PLY cannot hold such large integers\n'kind' is left out: PLY cannot hold text\n");
    EXPECT_EQ(differences(table, ply.table).size(), 2U);
    const Written bgeo = rewritten(table, ".bgeo");
    EXPECT_TRUE(contains(bgeo.warnings, "'survey' is rounded to float32"));
    EXPECT_EQ(column_of(bgeo.table, "kind").string_at(0, 0), "=1+1, \"a\"");
}

TEST(Conversion, RenamesWhatAFormatCannotSpellOrHasTaken) {
    const Written written = rewritten(parsed("x,y,z,radius,pscale,my heat,my-heat,2nd\n0,0,0,1,2,3,4,5\n"), ".bgeo");
    for (const auto& [name, value] :
         {std::pair("radius", 1.0), {"pscale_2", 2}, {"my_heat", 3}, {"my_heat_2", 4}, {"_2nd", 5}})
        EXPECT_EQ(values_of(written.table, name), std::vector{value});
    EXPECT_TRUE(contains(written.warnings, "'my heat' is written as 'my_heat'"));
    for (const char* extension : {".prt", ".usda"})
        EXPECT_TRUE(contains(rewritten(parsed("x,y,z,Density,widths\n0,0,0,1000.5,2\n"), extension).warnings, "_2'"));
}

TEST(Csv, IsReadAsSpreadsheetsSaveIt) {
    std::string wide = "\xFF\xFE";
    for (const char c : std::string_view("x\ty\tz\r\n1,5\t2\t3\r\n4\t5\t6\r\n")) wide += {c, '\0'};
    for (const std::string& text : std::vector<std::string>{
             "x,y,z\n1.5,2,3\n4,5,6", "\xEF\xBB\xBFX, Y, Z\r\n1.5, 2, 3\r\n\r\n4, 5, 6\r\n,,\r\n",
             "sep=;\nx;y;z;\n1,5;2;3;\n4;5;6;\n", "Tracked \"markers, 2\n\nz\ty\tx\n3\t2\t1.5\n6\t5\t4",
             "\"x\",\"y\",\"z\"\r\"1,5\",\"2\",\"3\"\r4,5,+6\r", "# x,y,z\n1.5e0,2,3\n4,5,6\n",
             "P[x],P[y],P[z]\n1.5,2,3\n4,5,6\n", "Position X,Position Y,Position Z\n1.5,2,3\n4,5,6\n",
             "float32 Position[0],float32 Position[1],float32 Position[2]\n1.5,2,3\n4,5,6\n",
             ",X (m),Y (m),Z (m),note\n0,1.5,2,3,\"two\nlines\"\n1,4,5,6,\n", wide})
        EXPECT_EQ(values_of(parsed(text), "position"), (std::vector<double>{1.5, 2, 3, 4, 5, 6})) << text;
}

TEST(Csv, KeepsEveryDigitThatWasWritten) {
    EXPECT_EQ(differences(parsed("x,y,z\n3000000.2,0,0\n"), parsed("x,y,z\n3000000.3,0,0\n")).size(), 1U);
    EXPECT_TRUE(
        contains(differences(parsed("x,y,z\n0.1,0,0\n0.2,0,0\n"), parsed("x,y,z\n0.1,0,0\n0.20000000001,0,0\n")).at(0),
                 "1 of 2"));
    const PointTable table = parsed("x,y,z,time,code,name\n0,0,0,1700000100.0,007,café\n0,0,0,293.15,1,\n");
    EXPECT_EQ(values_of(table, "time"), (std::vector{1700000100.0, 293.15}));
    EXPECT_EQ(column_of(table, "code").string_at(0, 0), "007");
    EXPECT_EQ(column_of(table, "name").string_at(0, 0), "café");
    const PointTable last = gather_rows(table, std::array{1U});
    EXPECT_EQ(values_of(rewritten(last, ".csv").table, "time"), std::vector{293.15});
}

TEST(Csv, ErrorsNameTheLineAndTheCause) {
    const auto error = [](std::string_view text) { return error_of([&] { parsed(text); }); };
    EXPECT_EQ(error("x,y,z\n1,2,3\n\n1,two,3\n"), "line 4, column 'y': 'two' is not a number");
    EXPECT_EQ(error("x,y,z\n1,2,3\n1,2"), "line 3: has 2 cells, but the header has 3; the file is truncated");
    EXPECT_TRUE(contains(error("x,y,z\n1,5,2,3\n"), "decimal commas"));
    EXPECT_TRUE(contains(error("x\ty\tz\n1,234\t2\t3\n"), "thousands separator"));
    EXPECT_TRUE(contains(error("x,y,z,X\n1,2,3,4\n"), "two columns are called 'x'"));
    EXPECT_TRUE(contains(error("x,y,z\n1,2,\"3\n"), "line 2: a quote is never closed"));
}

std::vector<std::string> all_samples() {
    std::vector<std::string> samples = foreign_samples();
    const Frame frame = last_frame(clock(0) + "emitters: {a: {shape: box, burst: 3}}");
    for (const char* extension : {".ply", ".bgeo", ".bgeo.sc", ".abc", ".prt", ".usda"}) {
        samples.push_back(rewritten(table_of(frame, AttributeSet::all()), extension).bytes);
        samples.push_back(rewritten(parsed(unknown_columns), extension).bytes);
    }
    return samples;
}

TEST(DamagedCaches, AreRefusedWhereverTheyAreCut) {
    for (const std::string& sample : all_samples()) {
        // Text may lose its last line's end, and a PLY its last digit, unseen.
        const std::size_t slack = sample.ends_with("0\n") || sample.ends_with("}\n") ? 1 : 0;
        for (std::size_t size = 0; size + slack < sample.size(); ++size)
            ASSERT_NE(error_of([&] { parsed(sample.substr(0, size)); }), "") << parsed(sample).format << " at " << size;
    }
}

TEST(DamagedCaches, AreReadOrRefusedWhateverByteIsChanged) {
    std::vector<std::string> samples = all_samples();
    samples.insert(samples.end(), {unknown_columns, cube_obj});
    std::mt19937 random(5);
    int refused = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        // scripts/fuzz starts from these too.
        if (const char* const seeds = std::getenv("MOTE_FUZZ_SEEDS")) {
            StagedFile file(std::filesystem::path(seeds) / std::to_string(i));
            file.write(samples[i]);
            file.commit();
        }
        for (int trial = 0; trial < 200; ++trial) {
            std::string damaged = samples[i];
            damaged[random() % damaged.size()] = static_cast<char>(random());
            refused +=
                error_of([&] { EXPECT_TRUE(differences(parsed(damaged), parsed(damaged)).empty()); }).empty() ? 0 : 1;
        }
    }
    EXPECT_GT(refused, 1000);
}

TEST(Csv, TextThatLooksLikeNumbersStaysText) {
    const PointTable table = parsed("x,y,z,tag,long\n0,0,0,\"1.10\",12345678901234567890123\n0,0,0,\"12E3\",1\n");
    for (const PointTable& own : {table, rewritten(table, ".csv").table}) {
        EXPECT_EQ(column_of(own, "tag").string_at(0, 0), "1.10");
        EXPECT_EQ(column_of(own, "tag").string_at(1, 0), "12E3");
        EXPECT_EQ(column_of(own, "long").string_at(0, 0), "12345678901234567890123");
    }
    EXPECT_EQ(values_of(parsed("x,y,z,heat\n\"0\",\"0\",\"0\",\"2.5\"\n"), "heat"), std::vector{2.5});
}

TEST(Csv, CommasInTextSayNothingOfNumbers) {
    EXPECT_TRUE(contains(error_of([] { parsed("x,y,z,tag,heat\n0,0,0,\"1,2\",\"5,000\"\n0,0,0,a,1\n"); }),
                         "thousands separator"));
    EXPECT_EQ(column_of(parsed("x,y,z,tag\n0,0,0,\"1,234\"\n0,0,0,a\n"), "tag").string_at(0, 0), "1,234");
}

TEST(UsdPoints, PreferPrimvarsAndReadEscapes) {
    const PointTable table = parsed(R"(#usda 1.0
(metersPerUnit = 1)
def Points "p" {
  point3f[] points = [(0, 0, 0)]
  float[] widths = [1]
  float[] primvars:widths = [4] (interpolation = "vertex")
  string[] primvars:tag = ["caf\303\251\r\x41"] (interpolation = "vertex")
})");
    EXPECT_EQ(values_of(table, "radius"), std::vector{2.0});
    EXPECT_EQ(column_of(table, "tag").string_at(0, 0), "café\rA");
}

}  // namespace
}  // namespace mote::test
