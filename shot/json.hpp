#pragma once

#include <nlohmann/json.hpp>

namespace mote {

using Json = nlohmann::ordered_json;

/// Returns indented JSON text. Bytes in names that are not valid UTF-8 are replaced.
inline std::string json_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace mote
