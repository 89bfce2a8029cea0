#include "envs/environment.hpp"

#include "base/error.hpp"

namespace tapewalk {

Environment::Environment(EnvironmentSpec spec) : spec_(std::move(spec)) {
  require(!spec_.name.empty(), "an environment needs a name");
  const auto require_from_one_to = [&](int limit, const char* field, int value) {
    require(value >= 1 && value <= limit, "{}: {} is {}, but must be from 1 to {}", spec_.name,
            field, value, limit);
  };
  require_from_one_to(65536, "state_size", spec_.state_size);
  require_from_one_to(65536, "observation_size", spec_.observation_size);
  require_from_one_to(65536, "the size of the action space", spec_.actions.size);
  require_from_one_to(1'000'000, "time_limit", spec_.time_limit);
  require(!spec_.actions.is_continuous || spec_.actions.low < spec_.actions.high,
          "{}: the actions' low must be below their high", spec_.name);
}

void Environment::observe(std::span<const double> state, std::span<Real> observation) const {
  require(state.size() == observation.size(),
          "{}: state_size and observation_size differ, so it must override observe()", spec_.name);
  for (std::size_t i = 0; i < state.size(); ++i) observation[i] = state[i];
}

}  // namespace tapewalk
