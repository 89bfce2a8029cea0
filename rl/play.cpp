// The loop of agent and environment: see a state, draw an action, get a reward and the next state.
// An Environment is the rules of a task, and a Simulation holds the state of one run of it: reset()
// draws a first state, act() takes an action, and outcome() gives the reward and the ending.

#include "rl/play.hpp"

namespace tapewalk {

Batch play(const Policy& policy, const Environment& environment, int episodes, Random& random) {
  Simulation simulation(environment, Random(random.bits()));  // With a random stream of its own.
  Batch batch;
  Player player(simulation);
  player.batch = &batch;
  Tape tape;
  for (int episode = 0; episode < episodes; ++episode) {
    simulation.reset();
    player.observe();
    while (!simulation.is_over()) {
      tape.reset();  // Acting needs no gradient. Learning runs the policy again.
      const Var outputs =
          policy.outputs(tape.constant(player.observation), tape.constant(player.mask));
      batch.resize(player.row + 1, environment.spec(), outputs.size());
      player.act(policy, outputs.values(), Acting::sample);
      player.see_outcome();
    }
    batch.finished.push_back(player.episode());
  }
  if (const Tensor* log_std = policy.distribution->shared()) batch.shared = *log_std;
  return batch;
}

// A Player holds the present `observation` and `mask`, and writes each step into `row` of `batch`.
Player::Player(Simulation& copy) : simulation(&copy), observation(copy.environment().spec()) {
  const EnvironmentSpec& spec = copy.environment().spec();
  mask.resize({1, spec.actions.has_mask ? spec.actions.size : 0});
}

void Player::observe() {
  observation.take_from(*simulation);
  if (mask.size() > 0) std::ranges::copy(simulation->legal(), mask.begin());
}

// Notes what was seen, draws an action into the batch, and takes it. copy_row(from, to) copies.
void Player::act(const Policy& policy, std::span<const Real> outputs, Acting acting) {
  batch->observations.set(row, observation);
  if (mask.size() > 0) copy_row(mask.begin(), batch->masks.row(row));
  copy_row(outputs.data(), batch->outputs.row(row));
  policy.act(outputs, acting, simulation->random, batch->actions.row(row));
  simulation->act(batch->actions.row(row));
}

void Player::see_outcome() {
  const auto [reward, ending] = simulation->outcome();
  observe();
  batch->rewards[row] = reward;
  batch->endings[row] = ending;
  batch->next_observations.set(row, observation);
  if (mask.size() > 0) copy_row(mask.begin(), batch->next_masks.row(row));
  ++row;
}

Episode Player::episode() const {
  Episode ended{row, simulation->total_reward, simulation->length};
  ended.metrics.resize(simulation->environment().spec().metrics.size());
  if (!ended.metrics.empty()) simulation->measure(ended.metrics);
  ended.info = simulation->info();
  return ended;
}

}  // namespace tapewalk
