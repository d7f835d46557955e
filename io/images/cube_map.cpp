#include "io/images/cube_map.hpp"

#include <ImfEnvmap.h>

#include "core/error.hpp"
#include "core/math/portable_math.hpp"
#include "io/images/image_file.hpp"

namespace mote {

Bitmap lat_long_of_cube_map(const Bitmap& faces) {
    if (faces.height != 6 * faces.width)
        throw Error("is tagged as a cube map, but its {} × {} pixels are not six squares in a column", faces.width,
                    faces.height);
    const int height = max(2 * faces.width, 64);
    check_bitmap_size(std::int64_t{2} * height, height);
    Bitmap picture = Bitmap::blank(2 * height, height);
    const Imath::Box2i window({0, 0}, {faces.width - 1, faces.height - 1});
    const auto toward = [&](double x, double y) {
        const portable::SinCos down = portable::sin_cos_turns(y / picture.height / 2);
        const portable::SinCos round = portable::sin_cos_turns(x / picture.width - 0.5);
        const Vec3f direction = Vec3{down.sin * round.sin, down.cos, -down.sin * round.cos}.as<float>();
        Imf::CubeMapFace face{};
        Imath::V2f in_face;
        Imf::CubeMap::faceAndPixelPosition({direction.x, direction.y, direction.z}, window, face, in_face);
        const Imath::V2f pixel = Imf::CubeMap::pixelPosition(face, window, in_face);
        return faces.bilinear((pixel.x + 0.5F) / static_cast<float>(faces.width),
                              (pixel.y + 0.5F) / static_cast<float>(faces.height));
    };
    // Toward a face's corners its texels are smaller than the pixels. Nine samples a pixel keep a small sun's light.
    parallel_for(static_cast<std::size_t>(height), [&](std::size_t row) {
        const auto y = static_cast<int>(row);
        for (int x = 0; x < picture.width; ++x) {
            for_each_cell({}, {2, 2, 0}, [&](const Vec3i& sample) {
                picture.at(x, y) += toward(x + (sample.x + 0.5) / 3, y + (sample.y + 0.5) / 3) / 9;
            });
        }
    });
    return picture;
}

}  // namespace mote
