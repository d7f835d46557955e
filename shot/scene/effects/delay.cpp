#include "shot/scene/effects/delay.hpp"

#include <fmt/core.h>

#include "core/runtime/text.hpp"
#include "shot/scene/effects/node_edits.hpp"

namespace mote {
namespace {

class EffectDelayer {
public:
    EffectDelayer(double seconds, Diagnostics& diagnostics) : seconds_(seconds), diagnostics_(diagnostics) {}

    void delay(Node& scene) const {
        for (Node& section : scene.children) {
            for (Node& entry : section.children) {
                if (section.key == "emitters") delay_births(entry, scene.find("time"));
                if (section.key == "forces" && type_name_of(entry) == "formula") delay_formulas(entry);
                if (section.key == "emitters" || section.key == "forces" || section.key == "colliders" ||
                    section.key == "looks" || (section.key == "lights" && is_placed_light(entry)))
                    delay_keys(entry);
            }
        }
    }

private:
    /// Frames cannot be turned into seconds yet, since the scene that extends may have another clock.
    double seconds_in(const std::string& text, const SourceLocation& where) const {
        if (text.ends_with('f') || text.ends_with('F'))
            diagnostics_.add(where, "'extends' cannot delay a time in frames; write it in seconds");
        return parse_number(text).value_or(0);
    }

    void delay_time(std::string& text, const SourceLocation& where) const {
        const double time = seconds_in(text, where);
        if (parse_number(text)) text = fmt::format("{}", time + seconds_);
    }

    void delay_births(Node& emitter, const Node* clock) const {
        const Node* const preroll =
            clock != nullptr && emitter.find("start") == nullptr ? clock->find("preroll") : nullptr;
        const double start = preroll != nullptr ? -seconds_in(preroll->text, preroll->where) : 0;
        const auto later = [&](Node& time) { delay_time(time.text, time.where); };
        if (emits_by_itself(emitter)) edit_setting(emitter, "start", fmt::format("{}", start), later);
        edit_setting(emitter, "kill_at", "", later);
    }

    void delay_formulas(Node& force) const {
        edit_setting(force, "acceleration", "", [&](Node& list) {
            for (Node& formula : list.children) {
                formula.text = replace_identifiers(formula.text, [&](const std::string& word) {
                    return word == "t" ? fmt::format("(t - ({}))", seconds_) : word;
                });
            }
        });
    }

    void delay_keys(Node& map) const {
        for (Node& child : map.children) {
            if (child.key == "keys") {
                for (Node& key : child.children) delay_time(key.key, key.key_where);
            } else if (child.key == "file" && child.text.find_first_of("#%$") != std::string::npos) {
                diagnostics_.add(child.where, "'extends' cannot delay a sequence of files");
            } else if (child.key != "over_life" && child.key != "by_speed") {
                delay_keys(child);
            }
        }
    }

    double seconds_;
    Diagnostics& diagnostics_;
};

}  // namespace

void delay_effect(Node& scene, double seconds, Diagnostics& diagnostics) {
    EffectDelayer(seconds, diagnostics).delay(scene);
}

}  // namespace mote
