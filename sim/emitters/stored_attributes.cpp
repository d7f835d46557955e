#include "sim/emitters/stored_attributes.hpp"

#include "sim/emitters/emitter_settings.hpp"

namespace mote {

StoredAttributes::StoredAttributes(const EmitterSettings& settings) {
    using Source = ScriptVariable::Source;
    for (const ScriptVariable& variable : settings.at_birth.variables()) {
        if (variable.is_writable) add(variable);
    }
    // What is only read at every step is stored too, since drawing it again would cost more.
    for (const ScriptVariable& variable : settings.each_step.variables()) {
        if (variable.is_writable || settings.attributes.find(variable.name) != nullptr) add(variable);
    }
    // The mass of matter comes from its radius at birth, and must outlast a change of that radius.
    if (settings.density && settings.each_step.writes(Source::radius)) add({"mass", Source::mass, 1});
    for (const ScriptVariable& variable : settings.hidden_attributes) add(variable);
    for (std::size_t i = 0; settings.orientation.tumble && i < tumble_attributes.size(); ++i) add(tumble_attributes[i]);
    if (settings.matter && settings.each_step.writes(Source::velocity))
        add({std::string(pending_kick), Source::custom, 3});
}

void StoredAttributes::add(const ScriptVariable& variable) {
    using Source = ScriptVariable::Source;
    if (variable.source == Source::position || variable.source == Source::velocity || column_of(variable.name)) return;
    if (variable.source != Source::custom) standard_columns_[static_cast<std::size_t>(variable.source)] = columns_;
    entries_.push_back({variable, columns_});
    columns_ += static_cast<std::size_t>(variable.width);
}

std::optional<std::size_t> StoredAttributes::column_of(std::string_view custom) const {
    const auto found =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.variable.name == custom; });
    return found != entries_.end() ? std::optional(found->column) : std::nullopt;
}

}  // namespace mote
