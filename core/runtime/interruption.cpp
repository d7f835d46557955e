#include "core/runtime/interruption.hpp"

#include <atomic>
#include <csignal>
#include <ctime>
#include <new>
#include <utility>

namespace mote {
namespace {

std::atomic<int> received_signal = 0;
std::atomic<double> received_at = 0;
thread_local GracePeriod::Policy thread_policy;
std::atomic<bool> is_memory_exceeded = false;
static_assert(std::atomic<double>::is_always_lock_free, "a signal handler may use no locks");

double monotonic_seconds() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

void receive_signal(int number) {
    // `timeout` and some farm managers signal both a process and its group, which is one request.
    constexpr double same_request = 0.5;
    if (received_signal == 0) {
        received_at = monotonic_seconds();
        received_signal = number;
    } else if (monotonic_seconds() > received_at + same_request) {
        static_cast<void>(std::signal(number, SIG_DFL));
        static_cast<void>(std::raise(number));
    }
}

}  // namespace

void stop_on_signals() {
    struct sigaction action {};
    action.sa_handler = receive_signal;
    for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

int stop_signal() { return received_signal; }

void set_memory_exceeded(bool is_exceeded) { is_memory_exceeded = is_exceeded; }

void throw_if_interrupted() {
    if (received_signal != 0 && monotonic_seconds() >= received_at + thread_policy.seconds) throw Interrupted();
    if (thread_policy.cancellation != nullptr && thread_policy.cancellation->stop_requested()) throw Interrupted();
    if (is_memory_exceeded && !thread_policy.ignores_memory) throw std::bad_alloc();
}

GracePeriod::GracePeriod(const Policy& policy) : previous_(std::exchange(thread_policy, policy)) {}

GracePeriod::Policy GracePeriod::current() { return thread_policy; }

GracePeriod::~GracePeriod() { thread_policy = previous_; }

}  // namespace mote
