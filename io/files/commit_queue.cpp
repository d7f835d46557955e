#include "io/files/commit_queue.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

namespace mote {
namespace {

// Pending files are lost if the process is killed, and each holds two descriptors, so their number is limited.
constexpr std::size_t max_pending_files = 64;
constexpr std::uint64_t max_pending_bytes = std::uint64_t{1} << 30U;

/// Some file systems cannot sync a folder. Its files are whole either way, so a failure is no error.
void sync_folder(const std::filesystem::path& folder) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

}  // namespace

CommitQueue::~CommitQueue() {
    if (!thread_.joinable()) return;
    {
        const std::scoped_lock lock(mutex_);
        is_closed_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void CommitQueue::add(std::unique_ptr<StagedFile> file, std::unique_ptr<StagedFile> record) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return unfinished_files_ < max_pending_files && unfinished_bytes_ < max_pending_bytes; });
    if (failure_) std::rethrow_exception(failure_);
    if (!thread_.joinable()) thread_ = std::thread(&CommitQueue::commit_until_closed, this);
    changed_folders_.insert(std::filesystem::absolute(file->target()).parent_path());
    const std::uint64_t size = file->size();
    waiting_.push_back({std::move(file), std::move(record)});
    ++unfinished_files_;
    unfinished_bytes_ += size;
    changed_.notify_all();
}

void CommitQueue::flush() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return unfinished_files_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
    for (const std::filesystem::path& folder : std::exchange(changed_folders_, {})) sync_folder(folder);
}

void CommitQueue::commit_until_closed() {
    std::unique_lock lock(mutex_);
    for (;;) {
        changed_.wait(lock, [&] { return is_closed_ || !waiting_.empty(); });
        if (waiting_.empty()) return;
        std::vector<Entry> batch = std::exchange(waiting_, {});
        lock.unlock();

        // The disk gets the whole batch at once, so that one commit of its journal serves many files.
        std::uint64_t bytes = 0;
        for (const Entry& entry : batch) {
            entry.file->start_sync();
            bytes += entry.file->size();
        }
        std::exception_ptr failure;
        for (const auto& [file, record] : batch) {
            try {
                file->sync();
                // A kill in between leaves a record that the old file does not match, never a new file without one.
                if (record) record->commit_without_sync();
                file->commit();
            } catch (...) {
                if (!failure) failure = std::current_exception();
            }
        }
        const std::size_t files = batch.size();
        batch.clear();

        lock.lock();
        if (!failure_) failure_ = failure;
        unfinished_files_ -= files;
        unfinished_bytes_ -= bytes;
        changed_.notify_all();
    }
}

}  // namespace mote
