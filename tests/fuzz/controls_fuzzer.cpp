// Reads a text as the controls that the viewer's page sends.

#include <cstdint>

#include "view/server/protocol.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        mote::SessionState state;
        state.controls = mote::parse_controls({reinterpret_cast<const char*>(data), size});
        mote::json_text(mote::json_of(state, ""));
    } catch (const mote::Error&) {
        return 0;
    }
    return 0;
}
