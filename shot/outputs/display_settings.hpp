#pragma once

#include "core/params/varying_codecs.hpp"
#include "io/images/display_image.hpp"

namespace mote {

/// The path of an OpenColorIO config, or `$OCIO`. It is no InputFile, since its tables count as much as it does.
struct ConfigPath {
    std::filesystem::path path;
};
MOTE_CODEC(ConfigPath, "path, or $OCIO");

/// The `view` of a PNG or a movie.
struct ViewSettings {
    ConfigPath config;
    ViewTransform::Choice choice;
    ViewTransform transform;

    void declare(Fields& fields);
};

/// How a PNG or a movie shows the picture.
class DisplaySettings {
public:
    void declare(Fields& fields);

    ViewTransform view() const { return view_ ? view_->transform : ViewTransform(); }
    double exposure_at(double time) const { return exposure_.at(time); }
    std::string view_identity() const { return view().identity(); }
    /// Lays the picture over a `plate` of its size, unless that is empty.
    DisplayImage show(const Bitmap& picture, const Bitmap& plate, double time) const;

private:
    Animated<double> exposure_;
    std::optional<ViewSettings> view_;
};

}  // namespace mote
