#include "io/files/staged_file.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/parallel.hpp"
#include "io/files/input_file.hpp"
#include "io/files/staging.hpp"

namespace mote {
namespace {

constexpr std::uint64_t sync_interval = std::uint64_t{16} << 20U;

bool on_one_file_system(const std::filesystem::path& a, const std::filesystem::path& b) {
    struct stat first {};
    struct stat second {};
    return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 && first.st_dev == second.st_dev;
}

bool is_first_use_of(const std::filesystem::path& staging_folder) {
    static std::mutex mutex;
    static std::set<std::filesystem::path> used;
    const std::scoped_lock lock(mutex);
    return used.insert(staging_folder).second;
}

}  // namespace

StagedFile::StagedFile(std::filesystem::path target, const std::filesystem::path& staging_folder)
    : target_(std::move(target)) {
    const std::filesystem::path folder = std::filesystem::absolute(target_).parent_path();
    // Renaming would replace a device such as /dev/stdout, not write to it.
    std::error_code ignored;
    const bool is_special =
        std::filesystem::exists(target_, ignored) && !std::filesystem::is_regular_file(target_, ignored);
    if (is_special || folder == "/dev") throw Error("cannot write {}: it is not a regular file", target_.string());
    make_folder(folder);
    make_folder(staging_folder);
    // A rename is only atomic within one file system, so a target on another is staged on its own.
    const std::filesystem::path staging =
        on_one_file_system(folder, staging_folder) ? staging_folder : folder / metadata_folder;
    make_folder(staging);

    if (is_first_use_of(staging)) remove_abandoned_files(staging);
    for (int attempt = 0; descriptor_ < 0; ++attempt) {
        temporary_ = staging / next_staging_name();
        descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor_ >= 0 || errno == EEXIST) continue;
        // Another process may just have removed the folder.
        if (errno != ENOENT || attempt > 1000) fail(errno);
        make_folder(staging);
    }
}

StagedFile::StagedFile(const std::filesystem::path& target)
    : StagedFile(target, target.parent_path() / metadata_folder) {
    temporary_folder_ = temporary_.parent_path();
}

StagedFile::~StagedFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
    if (!temporary_folder_.empty()) rmdir(temporary_folder_.c_str());
}

void StagedFile::fail(int error_number) const {
    throw Error("cannot write {}: {}", target_.string(), std::generic_category().message(error_number));
}

void StagedFile::write_as_stream(const std::function<void(std::iostream&)>& write_to) {
    try {
        std::fstream stream;
        stream.exceptions(std::ios::badbit | std::ios::failbit);
        stream.open(temporary_, std::ios::in | std::ios::out | std::ios::binary);
        write_to(stream);
        stream.close();
    } catch (const std::ios::failure&) {
        fail(errno);
    }
    count_as_written();
}

void StagedFile::make_folder(const std::filesystem::path& folder) const {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
        throw Error("cannot write {}: cannot make the folder {}: {}", target_.string(), folder.string(),
                    error.message());
}

void StagedFile::write(std::string_view bytes, std::uint64_t offset) {
    while (!bytes.empty()) {
        const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) fail(count < 0 ? errno : ENOSPC);
        bytes.remove_prefix(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
        count_bytes(static_cast<std::uint64_t>(count));
    }
}

void StagedFile::copy_from(const RegularFile& source, std::uint64_t begin, std::uint64_t size, std::uint64_t offset) {
    if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail(errno);
    for (auto position = static_cast<off_t>(begin); size > 0;) {
        throw_if_interrupted();
        const ssize_t count = sendfile(descriptor_, source.descriptor(), &position, std::min(size, sync_interval));
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) fail(count < 0 ? errno : EIO);
        size -= static_cast<std::uint64_t>(count);
        count_bytes(static_cast<std::uint64_t>(count));
    }
}

void StagedFile::count_bytes(std::uint64_t count) {
    const std::uint64_t before = written_.fetch_add(count);
    if (syncs_while_writing_ && before % sync_interval + count >= sync_interval) start_sync();
}

void StagedFile::append_chunks(std::size_t count, std::size_t chunk_size,
                               const std::function<std::string(std::size_t, std::size_t)>& bytes_of) {
    const std::size_t batch = 8 * static_cast<std::size_t>(thread_count()) * chunk_size;
    for (std::size_t first = 0; first < count; first += batch) {
        const std::size_t items = std::min(batch, count - first);
        std::vector<std::string> chunks(chunk_count(items, chunk_size));
        parallel_chunks(items, chunk_size, [&](std::size_t begin, std::size_t end) {
            chunks[begin / chunk_size] = bytes_of(first + begin, first + end);
        });
        for (const std::string& chunk : chunks) append(chunk);
    }
}

void StagedFile::start_sync() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void StagedFile::sync() {
    while (descriptor_ >= 0 && fdatasync(descriptor_) != 0) {
        if (errno == EINVAL || errno == ENOSYS) break;  // This file system cannot sync.
        if (errno != EINTR) fail(errno);
    }
    close_and_check();
}

void StagedFile::close_and_check() {
    // Network file systems may report a full disk only on closing.
    if (descriptor_ >= 0 && close(std::exchange(descriptor_, -1)) != 0) fail(errno);
    std::error_code error;
    if (std::filesystem::file_size(temporary_, error) != written_) fail(error ? error.value() : EIO);
}

void StagedFile::commit() {
    sync();
    commit_without_sync();
}

void StagedFile::commit_without_sync() {
    close_and_check();
    std::error_code error;
    std::filesystem::rename(temporary_, target_, error);
    if (error == std::errc::no_such_file_or_directory) {  // Another run may have removed the folder.
        make_folder(std::filesystem::absolute(target_).parent_path());
        std::filesystem::rename(temporary_, target_, error);
    }
    if (error) fail(error.value());
    temporary_.clear();
}

}  // namespace mote
