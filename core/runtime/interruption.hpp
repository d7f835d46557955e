#pragma once

// Stopping work from outside. Every parallel loop asks between its items, so no other code has to.

#include <exception>

namespace mote {

struct Interrupted : std::exception {
    const char* what() const noexcept override { return "stopped"; }
};

/// From now on SIGINT and SIGTERM ask the work to stop. A second one ends the process at once.
void stop_on_signals();
/// The one that has come, or 0.
int stop_signal();

void set_memory_exceeded(bool is_exceeded);

/// Throws Stopped after a signal, and std::bad_alloc while memory is exceeded.
void throw_if_interrupted();

/// While it lives, this thread and its loops may go on through an interruption, to reach a state worth saving.
class GracePeriod {
public:
    struct Policy {
        double seconds = 0;           ///< After a signal.
        bool ignores_memory = false;  ///< For small work beside other work that may be the one to exceed it.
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

}  // namespace mote
