#include "rl/training/network_checks.hpp"

namespace tapewalk {

void check_networks(Job& job, const Environment& environment,
                    Verdict (*check)(Module&, const Tensor&)) {
  if (!job.networks.any()) return;
  constexpr int rows = 4;
  Tensor first = Tensor::zeros({rows, environment.spec().observation_size});
  const std::vector<Simulation> simulations = make_simulations(environment, rows, Random(0));
  for (int i = 0; i < rows; ++i) simulations[i].observe(first.row(i));

  Tape tape;
  const Var observations = tape.constant(first);
  const auto require_passes = [&](const char* role, Module& network, Var input) {
    TwoSteps unrolled(network);
    const Verdict verdict = check(state_size(network) > 0 ? unrolled : network, input.tensor());
    require(bool(verdict), "the {}'s network: {}", role, verdict.problem);
  };
  const Var encoded = job.policy.encoder(observations);
  if (job.networks.policy) require_passes("policy", *job.policy.network, encoded);
  if (!job.networks.critic) return;
  for (const auto& critic : job.critics) {
    require_passes("critic", *critic->network, critic->encoder(observations));
  }
  for (const auto& critic : job.action_critics) {
    const Var actions = tape.constant(Tensor::full({rows, job.environment.actions.size}, 0.5));
    require_passes("critic", *critic, concat({reshape(encoded, {rows, -1}), actions}, 1));
  }
}

}  // namespace tapewalk
