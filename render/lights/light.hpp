#pragma once

#include <vector>

#include "core/params/registry.hpp"
#include "core/params/varying.hpp"

namespace mote {

/// The light that one source sends toward a point: evenly, from within a cone.
struct Incidence {
    Vec3 axis;      ///< Toward the source.
    double cosine;  ///< Of the cone's half angle.
    double distance;
    Vec3 irradiance;  ///< On a surface that faces the source.
};

class Light {
public:
    virtual ~Light() = default;
    virtual void declare(Fields& fields) = 0;

    virtual Incidence toward(const Vec3& point, double time) const = 0;
};

Type<Light> sun_type();

inline std::vector<Type<Light>> light_types() { return {sun_type()}; }

}  // namespace mote
