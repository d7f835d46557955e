#include "io/files/subprocess.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "core/math/portable_math.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

/// The file is in memory, so that a full disk cannot lose the message that reports it.
std::FILE* open_capture_file() { return fdopen(memfd_create("mote", MFD_CLOEXEC), "r+"); }

std::string start_of(std::FILE* file, std::size_t size) {
    std::string text(size, '\0');
    text.resize(static_cast<std::size_t>(max<ssize_t>(pread(fileno(file), text.data(), text.size(), 0), 0)));
    return std::string(trimmed(text));
}

}  // namespace

Subprocess::Subprocess(std::vector<std::string> arguments)
    : output_(open_capture_file(), std::fclose), errors_(open_capture_file(), std::fclose) {
    const auto cannot_run = [&](int error) {
        return Error("needs the program {} on the PATH, but it cannot be run: {}", arguments[0],
                     std::generic_category().message(error));
    };
    // The input is a socket, because writing to a pipe whose reader has failed would raise SIGPIPE.
    std::array<int, 2> ends{};
    if (!output_ || !errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw cannot_run(errno);
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output_.get()), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors_.get()), STDERR_FILENO);
    const int error = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    input_ = ends[0];
    if (error == 0) return;
    close(input_);
    throw cannot_run(error);
}

Subprocess::~Subprocess() {
    if (id_ < 0) return;
    kill(id_, SIGKILL);
    wait();
}

bool Subprocess::send(std::string_view bytes) {
    while (is_reading_ && !bytes.empty()) {
        const ssize_t count = ::send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        is_reading_ = count >= 0 || errno == EINTR;
        bytes.remove_prefix(static_cast<std::size_t>(max<ssize_t>(count, 0)));
    }
    return is_reading_;
}

bool Subprocess::wait() {
    close(std::exchange(input_, -1));
    const pid_t id = std::exchange(id_, -1);
    int status = 0;
    while (waitpid(id, &status, 0) < 0) {
        if (errno != EINTR) return false;
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

Subprocess::Result Subprocess::finish(std::size_t kept) {
    shutdown(input_, SHUT_WR);
    // A program that never ends must not outlast an interruption. The destructor then kills it.
    for (siginfo_t ended{};
         waitid(P_PID, static_cast<id_t>(id_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;) {
        throw_if_interrupted();
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const bool has_succeeded = wait() && is_reading_;
    return {has_succeeded, start_of(output_.get(), kept), start_of(errors_.get(), kept)};
}

std::string shell_quote(std::string_view text) {
    constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=,:%";
    if (!text.empty() && text.find_first_not_of(safe) == std::string_view::npos) return std::string(text);
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? std::string_view(R"('\'')") : std::string_view(&c, 1);
    return word + "'";
}

std::string executable_path() { return std::filesystem::read_symlink("/proc/self/exe").string(); }

}  // namespace mote
