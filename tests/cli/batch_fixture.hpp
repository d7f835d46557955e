#pragma once

#include <nlohmann/json.hpp>

#include "tests/cli/cli_fixture.hpp"

namespace mote::test {

namespace fs = std::filesystem;

/// A terminal in a copy of tests/batch.
class BatchFixture : public CliFixture {
protected:
    BatchFixture() { fs::copy(MOTE_SOURCE_DIR "/tests/batch", folder.path(), fs::copy_options::recursive); }

    /// The statistics of a run that must succeed.
    nlohmann::json run(const std::vector<const char*>& arguments, const char* command = "run") const {
        const CommandResult finished = mote(joined({command, "--stats", "-"}, arguments));
        EXPECT_EQ(finished.status, 0) << finished.errors;
        return nlohmann::json::parse(finished.printed);
    }

    std::string expect_failure(const std::vector<const char*>& arguments) const {
        const CommandResult finished = mote(arguments);
        EXPECT_EQ(finished.status, 2) << finished.errors;
        return finished.errors;
    }

    std::vector<fs::path> checkpoint_files(const std::string& out) const {
        std::vector<fs::path> files;
        for (const auto& entry : fs::recursive_directory_iterator(folder.path() / out / ".mote/checkpoints")) {
            if (entry.is_regular_file() && entry.path().extension() != ".pinned") files.push_back(entry.path());
        }
        return files;
    }

    void flip_a_bit(const fs::path& file) const {
        std::string bytes = read_file(folder.path() / file);
        bytes[bytes.size() / 2] ^= 1;
        folder.write(file, bytes);
    }
};

/// Leaves out the files that hold all the frames of a run, which Alembic caches do too.
inline FileMap without_movies(FileMap files) {
    std::erase_if(files, [](const auto& file) { return file.first.ends_with(".mp4") || file.first.ends_with(".abc"); });
    return files;
}

}  // namespace mote::test
