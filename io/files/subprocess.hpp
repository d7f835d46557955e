#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace mote {

/// A child process that runs a program from the PATH. No shell reads its arguments, so none is ever taken for a
/// command.
class Subprocess {
public:
    /// How the process ended, with the start of its standard output and standard error.
    struct Result {
        bool has_succeeded;  ///< True if it took all its input and exited with status 0.
        std::string output, errors;
    };

    /// Throws Error if the program cannot be started.
    explicit Subprocess(std::vector<std::string> arguments);
    /// Kills the process unless `finish` has been called.
    ~Subprocess();
    Subprocess(const Subprocess&) = delete;
    Subprocess& operator=(const Subprocess&) = delete;

    /// Writes to the process's standard input. Returns false once the process no longer reads.
    bool send(std::string_view bytes);
    /// Closes the process's input and waits for it to exit. At most `kept` bytes of each of its outputs are returned.
    Result finish(std::size_t kept = 2000);

private:
    using CaptureFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

    bool wait();

    CaptureFile output_, errors_;
    int input_ = -1;
    pid_t id_ = -1;
    bool is_reading_ = true;
};

/// Quotes `text` so that a POSIX shell reads it as one word.
std::string shell_quote(std::string_view text);

/// The file of the running program.
std::string executable_path();

}  // namespace mote
