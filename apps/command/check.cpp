// The checks on a program's own environments and networks.

#include "nn/check.hpp"

#include "apps/command/commands.hpp"
#include "envs/check.hpp"

namespace tapewalk {
namespace {

Tensor first_observations(const Environment& environment) {
  Tensor observations = Tensor::zeros({4, environment.spec().observation_size});
  for (int i = 0; i < 4; ++i) Simulation(environment, Random(i)).observe(observations.row(i));
  return observations;
}

void require_sound(const Environment& environment, const Networks& networks,
                   Verdict (*check_network)(Module&, const Tensor&)) {
  const Verdict physics = check_env(environment);
  require(bool(physics), "{}", physics.problem);

  const auto check = [&](const char* role, const NetworkMaker& make, int outputs) {
    if (!make) return;
    Random random(0);
    const auto network = make(environment.spec().observation_size, outputs, random);
    require(network != nullptr, "the function that makes the {}'s network returned null", role);
    const Verdict verdict = check_network(*network, first_observations(environment));
    require(bool(verdict), "the {}'s network: {}", role, verdict.problem);
  };
  check("policy", networks.policy, environment.spec().actions.size);
  check("critic", networks.critic, 1);
}

}  // namespace

void check_before_training(const Program& program, const Settings& settings) {
  const Environment& environment = find_environment(settings.env, program.catalog);
  if (!program.is_own(environment) && settings.network != Network::own) return;
  require_sound(environment, program.run_options(settings).networks, check_forward);
}

Status check_command(const Program& program) {
  const Catalog& own = program.extensions.environments;
  const Networks& networks = program.extensions.networks;
  for (const auto& environment : own.empty() ? Catalog{program.catalog[0]} : own) {
    require_sound(*environment, networks, check_module);
    fmt::print("ok: {}{}\n", environment->spec().name, networks.any() ? ", and the networks" : "");
  }
  return succeeded;
}

}  // namespace tapewalk
