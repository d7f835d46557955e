#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/files/input_file.hpp"
#include "tests/support/support.hpp"

namespace mote::test {

struct CommandResult {
    int status;
    std::string errors, printed;
};

inline std::vector<const char*> joined(const std::vector<const char*>& first, const std::vector<const char*>& second) {
    std::vector<const char*> all;
    for (const auto* part : {&first, &second}) all.insert(all.end(), part->begin(), part->end());
    return all;
}

/// Runs the program in a scratch folder.
class CliFixture : public testing::Test {
protected:
    /// `prepare` runs in the new process, just before the program.
    CommandResult mote(
        const std::vector<const char*>& arguments, const std::function<void()>& prepare = [] {}) const {
        return wait_for(start(arguments, prepare));
    }

    pid_t start(
        std::vector<const char*> arguments, const std::function<void()>& prepare = [] {}) const {
        arguments.insert(arguments.begin(), MOTE_PROGRAM);
        arguments.push_back(nullptr);
        const pid_t child = fork();
        if (child == 0) {
            if (chdir(folder.path().c_str()) != 0) _exit(127);
            dup2(open("errors", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
            dup2(open("printed", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
            prepare();
            execv(MOTE_PROGRAM, const_cast<char* const*>(arguments.data()));
            _exit(127);
        }
        return child;
    }

    CommandResult wait_for(pid_t child) const {
        int status = 0;
        waitpid(child, &status, 0);
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder.path() / "errors"),
                read_file(folder.path() / "printed")};
    }

    TempFolder folder;
};

}  // namespace mote::test
