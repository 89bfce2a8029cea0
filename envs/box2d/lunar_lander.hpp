#pragma once

#include "envs/stateful.hpp"

namespace tapewalk {

// Land between the flags, gently and on little fuel. As Gymnasium's LunarLander-v3, where an action
// is nothing (0) or the left, main or right engine, or as LunarLanderContinuous-v3, where it is the
// throttles of the main and the side engines.
class LunarLander : public StatefulEnvironment {
 public:
  enum class Controls { discrete, continuous };

  struct Weather {
    double gravity;
    bool enable_wind;
    double wind_power, turbulence_power;
    void visit(Fields& fields);
  };

  explicit LunarLander(Controls controls = Controls::discrete,
                       Weather weather = {-10, false, 15, 1.5});

  std::unique_ptr<RunningCopy> make_copy() const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;
  std::shared_ptr<Environment> remake(Fields& fields) const override;

 private:
  Controls controls_;
  Weather weather_;
};

}  // namespace tapewalk
