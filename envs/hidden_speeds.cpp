#include "envs/hidden_speeds.hpp"

#include "envs/wrapper.hpp"

namespace tapewalk {
namespace {

class HiddenSpeeds : public Wrapper {
 public:
  HiddenSpeeds(std::shared_ptr<Environment> full, std::vector<int> speeds)
      : Wrapper(*full, full->spec()), full_(std::move(full)), speeds_(std::move(speeds)) {}

  void observe(std::span<const double> state, std::span<Real> observation) const override {
    full_->observe(state, observation);
    for (const int speed : speeds_) observation[speed] = 0;
  }
  std::shared_ptr<Environment> remake(Fields& fields) const override {
    return full_->remake(fields);
  }

 private:
  std::shared_ptr<Environment> full_;
  std::vector<int> speeds_;
};

}  // namespace

std::shared_ptr<Environment> offer_to_hide_speeds(std::shared_ptr<Environment> environment,
                                                  std::vector<int> speeds, Fields& fields) {
  bool hides = false;
  fields.truth("hide_speeds", hides, "Show 0 for each speed, so that a policy needs memory");
  if (!hides) return environment;
  return std::make_shared<HiddenSpeeds>(std::move(environment), std::move(speeds));
}

}  // namespace tapewalk
