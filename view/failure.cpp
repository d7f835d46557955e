#include "view/failure.hpp"

#include "core/runtime/memory.hpp"

namespace mote {

std::vector<Diagnostic> faults_of(const std::exception& failure) {
    if (const auto* const located = dynamic_cast<const SceneError*>(&failure)) return located->diagnostics();
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
    return {{{}, lacks_memory ? "this needs more than " + describe_memory_limit() : failure.what()}};
}

bool is_lack_of_memory(const std::exception& failure) {
    return dynamic_cast<const std::bad_alloc*>(&failure) != nullptr ||
           dynamic_cast<const MemoryError*>(&failure) != nullptr;
}

}  // namespace mote
