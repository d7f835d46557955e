#include "forces/region.hpp"

namespace mote {

void Region::declare(Fields& fields) {
    fields.add("shape", shape_, "Any shape with an inside.").required();
    transform_.declare(fields);
    fields.add("attenuation", attenuation_, "", zero_to_one,
               "The force fades linearly over this outer share of the way from the centre.");
    fields.rule([this](const Fields::Given& given) {
        if (shape_->solid() == nullptr)
            given.fail("shape", "has no inside; use a sphere, box, cylinder, capsule, closed mesh or level set");
        given.load("shape", [&] { shape_->require_inside(); });
    });
}

ForceNeeds Region::needs() const {
    return animation_needs(transform_.position, transform_.rotation, transform_.scale, attenuation_) |
           ForceNeeds{.position = true, .time = shape_->deforms()};
}

double Region::share_at(const Vec3& local, const Solid& solid, double attenuation) {
    const double way_left = 1 - solid.share_of_way_out(local);
    if (!(way_left > 0)) return 0;
    return way_left < attenuation ? way_left / attenuation : 1;
}

void Region::find_shares(const Vec3Lanes& position, LaneRange lanes, double time, Lanes<double>& share) const {
    const Pose pose = transform_.at(time);
    const ShapeAt shape(*shape_, time);
    const double attenuation = attenuation_.at(time);
    for (std::size_t i = lanes.begin; i < lanes.end; ++i)
        share[i] = share_at(pose.to_local(position[i]), *shape.solid(), attenuation);
}

}  // namespace mote
