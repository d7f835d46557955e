#include "io/movies/movie_writer.hpp"

#include "core/error.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/parallel.hpp"
#include "io/files/input_file.hpp"
#include "io/files/subprocess.hpp"

namespace mote {
namespace {

std::vector<std::string> ffmpeg_with(std::string_view options) {
    std::vector<std::string> arguments{"ffmpeg", "-hide_banner", "-nostdin", "-loglevel", "error"};
    while (!options.empty()) arguments.emplace_back(take_word(options));
    return arguments;
}

}  // namespace

void require_ffmpeg() {
    const Subprocess::Result result = Subprocess(ffmpeg_with("-h encoder=libx264")).finish();
    if (!result.has_succeeded || result.output.find("Encoder libx264") == std::string::npos)
        throw Error("needs an ffmpeg with the encoder libx264, which the one on the PATH lacks");
}

void write_movie(std::size_t frames, const std::function<std::string(std::size_t)>& png_of, const FrameRate& fps,
                 int quality, StagedFile& file) {
    // H.264 needs even sizes. The tags say what the pixels are: sRGB, in Rec. 709's matrix.
    std::vector<std::string> arguments = ffmpeg_with(fmt::format(
        "-f image2pipe -c:v png -framerate {}/{} -i pipe:0 -vf "
        "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format=yuv420p "
        "-c:v libx264 -threads {} -crf {} -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags "
        "+faststart -f "
        "mp4 -y",
        fps.frames, fps.seconds, default_thread_count(), quality));
    arguments.push_back("file:" + file.temporary().string());
    Subprocess ffmpeg(std::move(arguments));
    for (std::size_t i = 0; i < frames && ffmpeg.send(png_of(i)); ++i) throw_if_interrupted();
    const Subprocess::Result result = ffmpeg.finish();
    // ffmpeg can end with status 0 on a full disk, but not without a message.
    if (!result.has_succeeded || !result.errors.empty())
        throw Error("ffmpeg failed: {}", result.errors.empty() ? "it gave no reason" : result.errors);
    file.count_as_written();
}

}  // namespace mote
