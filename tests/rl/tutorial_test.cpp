// Replays two runs recorded from PyTorch through our CartPole, network, tape and Adam.

#include "rl/rl.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

Tensor weights_of(const Json& nested, const Shape& shape) {
  std::vector<Real> values;
  for (const Json& row : nested) {
    for (const Json& value : row.is_array() ? row : Json::array({row})) values.push_back(value);
  }
  return {shape, values};
}

Batch replayed(const Json& episode) {
  const CartPole cartpole;
  const std::string actions = episode.at("actions");
  Simulation simulation(cartpole, Random(0));
  Batch batch;
  batch.resize(actions.size(), cartpole.spec());
  for (int t = 0; t < batch.size(); ++t) {
    if (t % 100 == 0) episode.at("states")[t / 100].get_to(simulation.state);
    simulation.observe(batch.observations.row(t));
    batch.actions[t] = actions[t] - '0';
    const Step step = simulation.step(batch.actions[t]);
    batch.rewards[t] = step.reward;
    batch.endings[t] = step.ending;
  }
  EXPECT_TRUE(simulation.is_over());
  batch.finished.push_back({0, simulation.total_reward, simulation.length});
  return batch;
}

// The published loss: a [T,1] column of log-probabilities times [T] returns.
Metrics broadcast_update(Policy& policy, Optimizer& adam, Batch& batch) {
  compute_returns(batch, Returns::to_go, 0.99);
  Tape tape;
  const Var log_probs =
      Categorical(policy(tape.constant(batch.observations))).log_prob(batch.actions);
  const Var column = reshape(log_probs, {batch.size(), 1});
  const Var returns = tape.constant(batch.returns);
  EXPECT_THAT(error_of([&] { column* returns; }), HasSubstr("would both be broadcast"));
  const Var loss = -sum(broadcast_to(column, {batch.size(), batch.size()}) * returns);
  Metrics metrics;
  metrics.add("policy_loss", loss.item());
  metrics.add("gradient_norm", adam.step(tape.backward(loss)));
  return metrics;
}

void expect_replay(const std::string& name, double recent_return, double mean_norm) {
  const Json run = read_json("tutorial_run.json").at(name);
  const Settings& settings = preset("tutorial").settings;
  Trainer trainer(find_environment("CartPole-v1"), settings);
  Policy& policy = trainer.policy();
  Adam adam(policy.parameters(), settings.lr);
  for (const auto& [key, parameter] : policy.parameters()) {
    parameter->edit() = weights_of(run.at("initial_weights").at(key), parameter->shape());
  }
  double returns = 0;
  double norms = 0;
  for (int i = 0; i < 200; ++i) {
    const Json& episode = run.at("episodes")[i];
    Batch batch = replayed(episode);
    if (i == 0) {
      Tape tape;
      EXPECT_NEAR(Categorical(policy(tape.constant(batch.observations)))
                      .log_prob(batch.actions)
                      .values()[0],
                  -0.8126, 5e-5);
    }
    const Metrics update =
        name == "broadcast" ? broadcast_update(policy, adam, batch) : trainer.update(batch);
    ASSERT_NEAR(update["policy_loss"] / episode.at("loss").get<double>(), 1, 1e-4) << i;
    ASSERT_NEAR(update["gradient_norm"] / episode.at("gradient_norm").get<double>(), 1, 1e-4) << i;
    if (i >= 180) returns += batch.finished[0].total_reward / 20;
    norms += update["gradient_norm"] / 200;
  }
  for (const auto& [key, parameter] : policy.parameters()) {
    expect_close(parameter->value(),
                 weights_of(run.at("final_weights").at(key), parameter->shape()), 1e-4);
  }
  EXPECT_NEAR(returns, recent_return, 0.051);
  EXPECT_NEAR(norms, mean_norm, 0.05);
}

TEST(Tutorial, RewardToGoMatchesPyTorch) { expect_replay("reward_to_go", 124.8, 890.3); }
TEST(Tutorial, TheBroadcastMatchesPyTorch) { expect_replay("broadcast", 38.2, 5793.1); }

}  // namespace
}  // namespace tapewalk
