#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/frame.hpp"
#include "core/params/registry.hpp"
#include "io/staged_file.hpp"
#include "render/renderer.hpp"
#include "shot/stats.hpp"

namespace mote {

/// What an output is given for one frame.
struct OutputJob {
    const Frame& frame;
    const Studio& studio;
    StagedFile& file;
    Timings& timings;  ///< Time that is not charged to anything else counts as writing.
    std::function<void(const std::string&)> warn;
};

/// Turns frames into files.
class Output {
public:
    virtual ~Output() = default;
    virtual void declare(Fields& fields) = 0;

    /// With its dot.
    virtual std::string_view extension() const = 0;
    virtual bool needs_camera() const { return false; }
    /// What it reads of a frame.
    virtual AttributeSet attributes(const Studio& studio) const = 0;
    virtual void write(const OutputJob& job) const = 0;
};

Type<Output> points_output_type();
Type<Output> volume_output_type();
Type<Output> image_output_type();

inline std::vector<Type<Output>> output_types() {
    return {points_output_type(), volume_output_type(), image_output_type()};
}

}  // namespace mote
