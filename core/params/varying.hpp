#pragma once

// How scenes write values that vary from particle to particle, or over time.

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/animated.hpp"
#include "core/params/spelling.hpp"
#include "core/uniform.hpp"

namespace mote {

bool is_random_form(const Node& node);
bool is_keyed_form(const Node& node);

/// The two entries of `{min, max}` or `{mean, spread}`.
struct RandomForm {
    bool is_centred;
    const Node* first;
    const Node* second;
};
RandomForm read_random_form(const Node& node, const Reading& reading);

/// `{keys, ease, rate}`, with the keys in order of time.
struct KeyedForm {
    std::vector<std::pair<double, const Node*>> keys;
    Easing easing;
};
KeyedForm read_keyed_form(const Node& node, const Reading& reading);
/// If they look like frame numbers that lack their f.
void warn_of_late_keys(const KeyedForm& form, const Reading& reading);
Schema keyed_schema(const Schema& value);

/// Adds `ease` and `rate`.
void declare_easing(Easing& easing, Fields& fields);

/// Turns a mean and a spread, component by component, into the two ends of their range.
void spread_to_ends(std::span<double> mean, std::span<double> spread, const Node& node, const Reading& reading);

template <class T>
struct Spelling<Uniform<T>> {
    static Uniform<T> read(const Node& node, const Reading& reading) {
        if (!is_random_form(node)) return Uniform<T>::exactly(Spelling<T>::read(node, reading));
        const RandomForm form = read_random_form(node, reading);
        const T first = Spelling<T>::read(*form.first, reading.child(form.first->key, reading.range));
        if (form.is_centred) return around(first, *form.second, reading);

        const Uniform<T> range{first, Spelling<T>::read(*form.second, reading.child("max", reading.range))};
        if constexpr (sizeof(T) == sizeof(double)) {
            if (std::bit_cast<double>(range.low) > std::bit_cast<double>(range.high))
                reading.fail(node.where, "has its min above its max");
        }
        return range;
    }
    static std::string kind() { return fmt::format("{}, random", Spelling<T>::kind()); }
    static std::string show(const Uniform<T>& value) { return Spelling<T>::show(value.low); }
    static Schema schema(const Range& range) {
        const Schema one = Spelling<T>::schema(range);
        const Schema spread = schema::any_of({schema::number(non_negative), Spelling<T>::schema(non_negative)});
        return schema::any_of({one, schema::map({{"min", one}, {"max", one}, {"mean", one}, {"spread", spread}})});
    }

private:
    static Uniform<T> around(const T& mean, const Node& spread, const Reading& reading) {
        using Row = NumbersOf<T>;
        const Reading of_spread = reading.child("spread", non_negative);
        auto low = std::bit_cast<Row>(mean);
        Row high{};
        if (high.size() > 1 && spread.is_scalar() && parse_number(spread.text)) {
            high.fill(Spelling<double>::read(spread, of_spread));
        } else {
            high = std::bit_cast<Row>(Spelling<T>::read(spread, of_spread));
        }
        spread_to_ends(low, high, spread, reading);
        return {std::bit_cast<T>(low), std::bit_cast<T>(high)};
    }
};

template <class T>
struct Spelling<Animated<T>> {
    static Animated<T> read(const Node& node, const Reading& reading) {
        if (!is_keyed_form(node)) return Spelling<T>::read(node, reading);
        const KeyedForm form = read_keyed_form(node, reading);
        warn_of_late_keys(form, reading);
        return from_keys(form, reading);
    }
    static Animated<T> from_keys(const KeyedForm& form, const Reading& reading) {
        std::vector<std::pair<double, T>> keys;
        bool valid = true;
        for (const auto& key : form.keys) {
            valid = attempt([&] { keys.emplace_back(key.first, Spelling<T>::read(*key.second, reading)); }) && valid;
        }
        if (!valid) throw Rejected();
        return {keys, form.easing};
    }
    static std::string kind() { return fmt::format("{}, animated", Spelling<T>::kind()); }
    static std::string show(const Animated<T>& value) { return Spelling<T>::show(value.at(0)); }
    static Schema schema(const Range& range) {
        const Schema one = Spelling<T>::schema(range);
        return schema::any_of({one, keyed_schema(one)});
    }
};

/// A value keyed over something other than time.
template <class T>
struct Curve : Animated<T> {};

template <class T>
struct Spelling<Curve<T>> {
    static Curve<T> read(const Node& node, const Reading& reading) {
        if (!node.is_map()) reading.fail_expecting(node, "a curve, such as {0: 1, 1: 0}");
        return {Spelling<Animated<T>>::from_keys(
            read_keyed_form(is_keyed_form(node) ? node : node.wrapped_under("keys"), reading), reading)};
    }
    static std::string kind() { return "curve of " + Spelling<T>::kind() + "s"; }
    static std::string show(const Curve<T>& /*value*/) { return ""; }
    static Schema schema(const Range& range) {
        const Schema one = Spelling<T>::schema(range);
        return schema::any_of({schema::map_of(one), keyed_schema(one)});
    }
};

}  // namespace mote
