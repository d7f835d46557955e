#include "io/camera/chan.hpp"

#include "core/error.hpp"
#include "core/math/portable_math.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"

namespace mote {
namespace {

std::vector<double> numbers_of(std::string_view line, const std::string& place) {
    std::vector<double> numbers;
    for (std::string_view word = take_word(line); !word.empty() && !word.starts_with('#'); word = take_word(line)) {
        const std::optional<double> number = parse_number(word);
        if (!number || std::abs(*number) > 1e12)
            throw Error("{}: '{}' is not a finite number", place, word.substr(0, 40));
        numbers.push_back(*number);
    }
    return numbers;
}

}  // namespace

CameraTrack read_chan(const std::filesystem::path& path, const Clock& clock) {
    const std::string text = decode_text(read_file(path), path.string());
    std::vector<std::pair<double, Vec3>> positions;
    std::vector<CameraTrack::Rotation> rotations;
    std::vector<std::pair<double, double>> fields;
    std::size_t columns = 0;
    int line_number = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string place = fmt::format("{}:{}", path.string(), ++line_number);
        const std::vector<double> row = numbers_of(take_line(rest), place);
        if (row.empty()) continue;
        if (columns == 0) columns = row.size() == 8 ? 8 : 7;
        if (row.size() != columns)
            throw Error(
                "{}: has {} numbers, not {}: frame, position, three angles and, on every line or none, a field of view",
                place, row.size(), columns);
        const double time = clock.time_of(row[0]);
        if (!positions.empty() && time <= positions.back().first)
            throw Error("{}: frame {} does not come after the one before it", place, row[0]);
        if (columns == 8 && !(row[7] > 0 && row[7] < 180))
            throw Error("{}: the field of view must be between 0 and 180 degrees", place);
        positions.emplace_back(time, Vec3{row[1], row[2], row[3]});
        rotations.push_back({time, {row[4], row[5], row[6]}});
        if (columns == 8) fields.emplace_back(time, row[7]);
    }
    if (positions.empty()) throw Error("{}: holds no frames", path.string());
    if (positions.size() > 1 &&
        (positions.back().first < 0 || positions.front().first > clock.time_of(clock.frames.last)))
        throw Error("{}: holds none of the scene's frames, {} to {}", path.string(), clock.frames.first,
                    clock.frames.last);
    return {{positions, {}}, rotations, fields.empty() ? std::nullopt : std::optional(Animated<double>(fields, {}))};
}

}  // namespace mote
