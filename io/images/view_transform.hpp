#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/simd/float4.hpp"

namespace mote {

/// Takes linear Rec. 709 colours to those of a display. The default is the ACES 1.0 SDR video view, for sRGB.
class ViewTransform {
public:
    /// What to take from an OpenColorIO config. An empty name stands for the config's default.
    struct Choice {
        std::string display, view;
        std::string colorspace;  ///< The config's name for linear Rec. 709.
    };
    /// A choice that the config does not offer.
    struct BadChoice {
        std::string key, message;
    };

    ViewTransform() = default;
    /// Throws Error if the config or one of its tables cannot be read, and BadChoice.
    ViewTransform(const std::filesystem::path& config, const Choice& choice);

    void apply(std::span<Float4> pixels) const;
    /// Returns a text that changes whenever the transform does, and is empty for the default.
    std::string identity() const;
    /// Returns the config and the tables that the transform was read from.
    std::vector<std::filesystem::path> files() const;
    /// Makes later transforms read their tables again.
    static void forget_files();

private:
    /// OpenColorIO's processor, which is kept out of this header.
    struct Processor;

    std::shared_ptr<const Processor> processor_;
};

}  // namespace mote
