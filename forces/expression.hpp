#pragma once

#include <memory>
#include <string>

#include "core/math/vec3.hpp"

namespace mote {

/// A compiled formula of a particle's state. Only one thread may evaluate it at a time.
class Expression {
public:
    /// The values that a formula can read.
    struct Variables {
        Vec3 position, velocity;
        double time, age;
    };

    /// Tells which of the Variables a formula reads.
    struct UsedVariables {
        bool position, velocity, time, age;
    };

    /// Throws an Error that names the character, counted from 1, where the text goes wrong.
    explicit Expression(const std::string& text);
    ~Expression();
    Expression(const Expression&) = delete;
    Expression& operator=(const Expression&) = delete;

    UsedVariables used_variables() const;
    double operator()(const Variables& variables);

private:
    struct Compiled;
    std::unique_ptr<Compiled> compiled_;
};

}  // namespace mote
