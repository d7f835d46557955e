#pragma once

// Cooperative cancellation. Every parallel loop checks for it between its items, so no other code has to.

#include <exception>
#include <stop_token>

namespace mote {

/// Thrown to unwind the work after SIGINT or SIGTERM, or once it is cancelled.
struct Interrupted : std::exception {
    const char* what() const noexcept override { return "stopped"; }
};

/// From now on SIGINT and SIGTERM ask the work to stop. A second one ends the process at once.
void stop_on_signals();
/// Returns the number of the signal that has been received, or 0.
int stop_signal();

void set_memory_exceeded(bool is_exceeded);

/// Throws Interrupted after a signal or a cancellation, and std::bad_alloc while the memory limit is exceeded.
void throw_if_interrupted();

/// While it lives, this thread and its loops may go on through an interruption, to reach a state worth saving.
class GracePeriod {
public:
    /// Which interruptions a thread heeds, and which it puts off.
    struct Policy {
        double seconds = 0;           ///< How long work may go on after a signal.
        bool ignores_memory = false;  ///< Set for small work beside other work that may be what exceeds the limit.
        const std::stop_token* cancellation = nullptr;  ///< If set, a request on it interrupts the work too.
    };

    explicit GracePeriod(const Policy& policy);
    explicit GracePeriod(double seconds) : GracePeriod(Policy{seconds}) {}
    ~GracePeriod();
    GracePeriod(const GracePeriod&) = delete;
    GracePeriod& operator=(const GracePeriod&) = delete;

    static Policy current();

private:
    Policy previous_;
};

/// While it lives, a request on the token interrupts this thread and its loops, and no other work.
class CancellationScope {
public:
    explicit CancellationScope(std::stop_token token) : token_(std::move(token)) {}

private:
    std::stop_token token_;
    GracePeriod policy_{GracePeriod::Policy{.cancellation = &token_}};
};

}  // namespace mote
