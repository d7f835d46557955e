#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "io/files/staged_file.hpp"

namespace mote {

/// Commits staged files in order on a thread of its own, so that the work goes on while they reach the disk.
class CommitQueue {
public:
    CommitQueue() = default;
    /// Commits the files that still wait, since they are finished work, but reports no failure.
    ~CommitQueue();
    CommitQueue(const CommitQueue&) = delete;
    CommitQueue& operator=(const CommitQueue&) = delete;

    /// Queues a file. The optional `record` describes it, and is renamed into place just before it. Any thread may call
    /// this. It waits if the disk has fallen far behind, and throws the Error of an earlier file that failed.
    void add(std::unique_ptr<StagedFile> file, std::unique_ptr<StagedFile> record = nullptr);

    /// Returns once all the files and their names are on the disk, or throws the first Error.
    void flush();

private:
    struct Entry {
        std::unique_ptr<StagedFile> file, record;
    };

    void commit_until_closed();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Entry> waiting_;
    std::size_t unfinished_files_ = 0;  // Both `unfinished_` counts include the batch being committed.
    std::uint64_t unfinished_bytes_ = 0;
    std::set<std::filesystem::path> changed_folders_;
    std::exception_ptr failure_;
    bool is_closed_ = false;
    std::thread thread_;
};

}  // namespace mote
