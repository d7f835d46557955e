#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace mote {

/// Another program, from the PATH. No shell reads its arguments, so none is ever taken for a command.
class Subprocess {
public:
    struct Result {
        bool has_succeeded;  ///< It took all its input, and its exit status was 0.
        std::string output, errors;
    };

    /// Throws Error if it cannot be started.
    explicit Subprocess(std::vector<std::string> arguments);
    /// Kills it unless it has finished.
    ~Subprocess();
    Subprocess(const Subprocess&) = delete;
    Subprocess& operator=(const Subprocess&) = delete;

    /// To its standard input. False once it no longer reads.
    bool send(std::string_view bytes);
    /// Closes its input and waits.
    Result finish();

private:
    using CaptureFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

    bool wait();

    CaptureFile output_, errors_;
    int input_ = -1;
    pid_t id_ = -1;
    bool is_reading_ = true;
};

/// As one word to a POSIX shell.
std::string shell_quote(std::string_view text);

/// The file of the running program.
std::string executable_path();

}  // namespace mote
