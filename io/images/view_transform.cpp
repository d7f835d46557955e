#include "io/images/view_transform.hpp"

#include <OpenColorIO/OpenColorIO.h>
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"

namespace mote {
namespace {

namespace ocio = OCIO_NAMESPACE;

ocio::MatrixTransformRcPtr rec709_to_aces() {
    // The white point is adapted by Bradford's transform.
    // clang-format off
    constexpr std::array<double, 16> values{0.439632981919, 0.382988698152, 0.177378319929, 0,
                                            0.089776442959, 0.813439428749, 0.096784128292, 0,
                                            0.017541170383, 0.111546553302, 0.870912276314, 0,
                                            0,              0,              0,              1};
    // clang-format on
    auto matrix = ocio::MatrixTransform::Create();
    matrix->setMatrix(values.data());
    return matrix;
}

/// OpenColorIO 2.1 has no built-in config, so the view is chained from its built-in transforms.
ocio::ConstCPUProcessorRcPtr make_aces_view() {
    const auto chain = ocio::GroupTransform::Create();
    chain->appendTransform(rec709_to_aces());
    for (const char* style :
         {"ACES-OUTPUT - ACES2065-1_to_CIE-XYZ-D65 - SDR-VIDEO_1.0", "DISPLAY - CIE-XYZ-D65_to_sRGB"}) {
        const auto built_in = ocio::BuiltinTransform::Create();
        built_in->setStyle(style);
        chain->appendTransform(built_in);
    }
    return ocio::Config::CreateRaw()->getProcessor(chain)->getOptimizedCPUProcessor(ocio::OPTIMIZATION_LOSSLESS);
}

/// Returns `wanted`, or `fallback` if that is empty. Throws BadChoice if it is not among the `count` names.
template <class NameAt>
std::string choose(const char* key, const std::string& wanted, const char* fallback, int count, NameAt name_at) {
    std::vector<std::string_view> names(count);
    for (int i = 0; i < count; ++i) names[i] = name_at(i);
    if (names.empty()) throw Error("has no {}s", key);
    if (wanted.empty()) return fallback;
    const auto is_wanted = [&](std::string_view name) { return lower_case(name) == lower_case(wanted); };
    if (std::ranges::any_of(names, is_wanted)) return wanted;
    throw ViewTransform::BadChoice{key, fmt::format("is {}, but the config has only {}", in_quotes(wanted),
                                                    printable(fmt::format("{}", fmt::join(names, ", "))))};
}

/// Appends whatever takes linear Rec. 709 into one of the config's colour spaces, and returns that space's name.
std::string enter_config(const ocio::Config& config, const std::string& colorspace, ocio::GroupTransform& chain) {
    if (!colorspace.empty() && !config.getColorSpace(colorspace.c_str()))
        throw ViewTransform::BadChoice{"colorspace",
                                       fmt::format("is {}, which the config does not have", in_quotes(colorspace))};
    if (!colorspace.empty()) return colorspace;
    for (const char* name : {"lin_rec709_scene", "lin_rec709", "lin_srgb", "Linear Rec.709 (sRGB)", "Linear Rec.709",
                             "Utility - Linear - sRGB", "Linear BT.709"}) {
        if (config.getColorSpace(name)) return name;
    }
    if (config.hasRole(ocio::ROLE_INTERCHANGE_SCENE)) {
        chain.appendTransform(rec709_to_aces());
        if (!config.hasRole(ocio::ROLE_SCENE_LINEAR)) return ocio::ROLE_INTERCHANGE_SCENE;
        // A raw view shows its input as it is, which must be in the config's working space.
        const auto to_working_space = ocio::ColorSpaceTransform::Create();
        to_working_space->setSrc(ocio::ROLE_INTERCHANGE_SCENE);
        to_working_space->setDst(ocio::ROLE_SCENE_LINEAR);
        chain.appendTransform(to_working_space);
    }
    if (config.hasRole(ocio::ROLE_SCENE_LINEAR)) return ocio::ROLE_SCENE_LINEAR;
    throw Error("has no colour space that is plainly linear Rec. 709; name it in 'colorspace'");
}

}  // namespace

struct ViewTransform::Processor {
    ocio::ConstCPUProcessorRcPtr cpu;
    std::vector<std::filesystem::path> files;
};

ViewTransform::ViewTransform(const std::filesystem::path& config_file, const Choice& choice) {
    read_start(config_file, 0);
    with_error_prefix(config_file.string(), [&] {
        try {
            const ocio::ConstConfigRcPtr config = ocio::Config::CreateFromFile(config_file.c_str());
            const std::string display =
                choose("display", choice.display, config->getDefaultDisplay(), config->getNumDisplaysAll(),
                       [&](int i) { return config->getDisplayAll(i); });
            const std::string view = choose("view", choice.view, config->getDefaultView(display.c_str()),
                                            config->getNumViews(display.c_str()),
                                            [&](int i) { return config->getView(display.c_str(), i); });
            const auto chain = ocio::GroupTransform::Create();
            const auto to_display = ocio::DisplayViewTransform::Create();
            to_display->setSrc(enter_config(*config, choice.colorspace, *chain).c_str());
            to_display->setDisplay(display.c_str());
            to_display->setView(view.c_str());
            chain->appendTransform(to_display);
            const ocio::ConstProcessorRcPtr processor = config->getProcessor(chain);
            const ocio::ConstProcessorMetadataRcPtr tables = processor->getProcessorMetadata();
            std::vector<std::filesystem::path> files{config_file};
            for (int i = 0; i < tables->getNumFiles(); ++i) files.emplace_back(tables->getFile(i));
            processor_ = std::make_shared<Processor>(
                Processor{processor->getOptimizedCPUProcessor(ocio::OPTIMIZATION_LOSSLESS), std::move(files)});
        } catch (const ocio::Exception& error) {
            throw Error("OpenColorIO {} cannot use it: {}", ocio::GetVersion(), error.what());
        }
    });
}

void ViewTransform::apply(std::span<Float4> pixels) const {
    ocio::PackedImageDesc description(pixels.data(), std::ssize(pixels), 1, 4);
    if (processor_) return processor_->cpu->apply(description);
    static const ocio::ConstCPUProcessorRcPtr aces_view = make_aces_view();
    aces_view->apply(description);
}

std::string ViewTransform::identity() const { return processor_ ? processor_->cpu->getCacheID() : ""; }

std::vector<std::filesystem::path> ViewTransform::files() const {
    return processor_ ? processor_->files : std::vector<std::filesystem::path>();
}

void ViewTransform::forget_files() { ocio::ClearAllCaches(); }

}  // namespace mote
