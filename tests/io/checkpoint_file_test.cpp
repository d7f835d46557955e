#include "io/files/checkpoint_file.hpp"

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

TEST(CheckpointFiles, SectionsAreFoundByNameAndKnowTheirVersion) {
    const TempFolder folder;
    const auto path = folder.path() / "c";
    {
        StagedFile file(path);
        const auto write = [](Archive& archive) {
            archive.section("first", 1, [&](std::uint32_t /*stored_version*/) { archive.serialize_value(7); });
            archive.section("second", 3, [&](std::uint32_t /*stored_version*/) { archive.serialize_value(2.5); });
        };
        write_checkpoint_file(digest_of("key"), write, file);
        file.commit();
    }
    const auto read_first = [](Archive& archive) {
        archive.section("first", 2, [&](std::uint32_t stored_version) {
            EXPECT_EQ(stored_version, 1U);
            EXPECT_EQ(archive.serialize_value(0), 7);
        });
    };
    const auto error_reading = [&](const char* name, std::uint32_t version, auto value) {
        return error_of([&] {
            CheckpointFile(path).restore([&](Archive& archive) {
                archive.section(name, version, [&](std::uint32_t /*stored_version*/) { archive(value); });
                read_first(archive);
            });
        });
    };
    EXPECT_EQ(error_reading("second", 3, 0.0), "");
    EXPECT_TRUE(contains(error_reading("second", 2, 0.0), "'second' is of version 3"));
    EXPECT_TRUE(contains(error_reading("third", 1, 0.0), "has no section 'third'"));
    EXPECT_TRUE(contains(error_reading("second", 3, 0.0F), "holds more than it should"));
    EXPECT_TRUE(contains(error_reading("second", 3, Vec3{}), "holds less than it should"));
    EXPECT_TRUE(
        contains(error_of([&] { CheckpointFile(path).restore(read_first); }), "'second', which this mote does not"));
}

}  // namespace
}  // namespace mote::test
