// What joins each of our algorithms that learn values to the Trainer.

#include "rl/algorithms/dqn.hpp"
#include "rl/algorithms/q_learning.hpp"
#include "rl/algorithms/sac.hpp"
#include "rl/algorithms/td3.hpp"
#include "rl/training/value_learner.hpp"

namespace tapewalk {
namespace {

// It learns from each step as it comes.
struct TableLearner : ValueLearner {
  struct Options : EpsilonOptions {
    void visit(Plan& plan) {
      declare_value_learning(plan);
      EpsilonOptions::visit(plan);
      plan.leave_out({"network", "hidden", "activation", "init", "critic_lr", "optimizer",
                      "max_gradient_norm", "normalize_observations", "normalize_rewards"});
      plan.settings.normalize_rewards = false;
      plan.forbid(plan.settings.lr > 1, "a table's --lr is a fraction of the error, so at most 1");
      plan.needs("a cell's number as the observation, and one choice as the action",
                 [](const EnvironmentSpec& spec) {
                   return spec.cells > 0 && spec.actions.counts.size() == 1;
                 });
      plan.policy_network = [](const Inputs& inputs, int outputs, Random& /*random*/) {
        return std::make_shared<QTable>(inputs.cells, outputs);
      };
    }
  };

  TableLearner(Job& run, const Options& chosen) : ValueLearner(run), options(chosen) {
    exploration.epsilon = epsilon_now(options);
  }
  void update(Batch& batch, Metrics& metrics) override {
    compare_with_returns(batch, metrics);
    for (int t = 0; t < batch.size(); ++t) {
      learn({static_cast<int>(batch.observations[t]), static_cast<int>(batch.actions[t]),
             batch.rewards[t], static_cast<int>(batch.next_observations[t]),
             batch.endings[t] == Ending::terminated},
            batch, t, metrics);
    }
    gradient_steps = 0;
    exploration.epsilon = epsilon_now(options);
    metrics.add("epsilon", exploration.epsilon);
  }
  virtual void learn(const Transition& step, const Batch& batch, int row, Metrics& metrics) = 0;
  TableOptions rates() const { return {optimizer->learning_rate, settings.gamma}; }

  const Options options;
  QTable& q = static_cast<QTable&>(*policy.network);
};

struct QLearningLearner : TableLearner {
  using TableLearner::TableLearner;
  void learn(const Transition& step, const Batch& batch, int row, Metrics& metrics) override {
    const double error = q_learning_update(q, step, rates(), batch.next_masks.row(row));
    metrics.add("value_loss", error * error);
  }
};

// A step waits for the action that follows it. After an episode's last step none does, so it draws
// the one that it would have taken.
struct SarsaLearner : TableLearner {
  using TableLearner::TableLearner;
  void learn(const Transition& step, const Batch& batch, int row, Metrics& metrics) override {
    const auto apply = [&](const Transition& earlier, int next_action) {
      metrics.add("value_loss", std::pow(sarsa_update(q, earlier, next_action, rates()), 2));
    };
    if (is_waiting != 0) apply(waiting, step.action);
    waiting = step;
    is_waiting = step.terminated || batch.endings[row] == Ending::truncated ? 0 : 1;
    if (is_waiting != 0) return;
    tape.reset();
    const Shard last{tape, {row, 1}};
    const Var values = policy.outputs(last.of(batch.next_observations), last.of(batch.next_masks));
    Real next_action = 0;
    exploration.sample(values.values(), random, {&next_action, 1});
    apply(step, static_cast<int>(next_action));
  }
  void visit(Archive& state) override {
    TableLearner::visit(state);
    state("sarsa.is_waiting", is_waiting);
    state("sarsa.cell", waiting.cell);
    state("sarsa.action", waiting.action);
    state("sarsa.reward", waiting.reward);
    state("sarsa.next_cell", waiting.next_cell);
  }

  Transition waiting{};
  int is_waiting = 0;
};

struct DqnLearner : ReplayLearner {
  struct Options : ReplayOptions {
    EpsilonOptions exploring;
    DqnOptions dqn;
    std::int64_t target_every = 1000;

    void visit(Plan& plan) {
      ReplayOptions::visit(plan);
      exploring.visit(plan);
      dqn.gamma = plan.settings.gamma;
      plan.number("target_every", target_every, {1, 1e12}, "Steps between copies to the target");
      plan.truth("double", dqn.is_double, "The network chooses the action that the target judges");
      plan.leave_out({"critic_lr"});
    }
  };

  DqnLearner(Job& run, const Options& chosen)
      : ReplayLearner(run, chosen),
        options(chosen),
        target(*policy.network, policy.remake().network) {
    shards = Shards(std::clamp((options.minibatch + 1) / 2, 32, 512));  // Two cores can share it.
  }
  double epsilon() const override { return epsilon_now(options.exploring); }
  void learn(const Transitions& steps, Metrics& metrics) override {
    if (minibatches_drawn == 1) target.follow();  // The policy may have been given.
    dqn_update(*this, target, steps, options.dqn, metrics);
    metrics.add("epsilon", exploration.epsilon);
    const std::int64_t due = buffer.added / options.target_every;
    if (std::exchange(copies, due) < due) target.follow();
  }
  void visit(Archive& state) override {
    ReplayLearner::visit(state);
    state("target", target);
    state("target.copies", copies);
  }

  const Options options;
  TargetNetwork target;
  std::int64_t copies = 0;
};

void visit_twin_critics(Plan& plan, double& tau) {
  plan.number("tau", tau, Range::above(0, 1), "How far the target networks follow at each step");
  plan.allows_convolutions = false;  // A critic gets an observation and an action in one row.
  plan.needs("actions that are numbers with limits", [](const EnvironmentSpec& spec) {
    bool has_limits = spec.actions.is_continuous;
    for (int i = 0; has_limits && i < spec.actions.size; ++i) {
      has_limits = spec.actions.has_limits(i);
    }
    return has_limits;
  });
}

struct TwinLearner : ReplayLearner {
  TwinLearner(Job& run, const ReplayOptions& chosen)
      : ReplayLearner(run, chosen), critics(policy, run.action_critic(0), run.action_critic(1)) {
    critics.max_gradient_norm = max_gradient_norm;
  }
  double predicted_q(const Batch& batch, int row) override {
    tape.reset();
    action.resize({1, job.environment.actions.size});
    for (int i = 0; i < action.size(); ++i) {
      action[i] = job.environment.actions.to_unit(i, batch.actions.row(row)[i]);
    }
    return critics.lower(batch.observations.on(tape, {row, 1}), tape.constant(action)).item();
  }
  void visit(Archive& state) override {
    ReplayLearner::visit(state);
    for (int i = 0; i < 2; ++i) {
      const std::string name = fmt::format("critic{}", i + 1);
      state(name, *critics.critics[i].network);
      state("target." + name, critics.critics[i].target);
      state(settings.optimizer + "." + name, *critics.critics[i].optimizer);
    }
  }

  TwinCritics critics;
  Tensor action;
};

struct Td3Learner : TwinLearner {
  struct Options : ReplayOptions {
    Td3Options td3;
    double noise = 0.1;
    int policy_delay = 2;

    void visit(Plan& plan) {
      ReplayOptions::visit(plan);
      td3.gamma = plan.settings.gamma;
      visit_twin_critics(plan, td3.tau);
      plan.number("noise", noise, {0, 10}, "The standard deviation of actions, in half ranges");
      plan.number("target_noise", td3.target_noise, {0, 10}, "The same, of the target's actions");
      plan.number("noise_clip", td3.noise_clip, {0, 10}, "The limit on the target's noise");
      plan.number("policy_delay", policy_delay, {1, 1000},
                  "The critics' steps to one of the policy");
      plan.act_with({"noise"}, [spread = noise](const ActionSpace& space) {
        return std::make_unique<NoisyActions>(space, spread);
      });
    }
  };

  Td3Learner(Job& run, const Options& chosen)
      : TwinLearner(run, chosen),
        options(chosen),
        target(*policy.network, policy.remake().network) {}
  void learn(const Transitions& steps, Metrics& metrics) override {
    if (minibatches_drawn == 1) target.follow();  // The policy may have been given.
    td3_fit_critics(*this, target, critics, steps, options.td3, metrics);
    if (policy_must_wait()) return critics.update_targets(options.td3.tau);
    if (minibatches_drawn % options.policy_delay != 0) return;
    td3_improve_policy(*this, target, critics, steps, options.td3, metrics);
  }
  void visit(Archive& state) override {
    TwinLearner::visit(state);
    state("target.policy", target);
  }

  const Options options;
  TargetNetwork target;
};

struct SacLearner : TwinLearner {
  struct Options : ReplayOptions {
    SacOptions sac;
    double temperature = 1;

    void visit(Plan& plan) {
      ReplayOptions::visit(plan);
      sac.gamma = plan.settings.gamma;
      visit_twin_critics(plan, sac.tau);
      plan.number("temperature", temperature, Range::above(0, 1e6), "The first price of entropy");
      plan.number("target_entropy", sac.target_entropy, {-20, 0.69},
                  "What the temperature steers toward, for each number of an action");
      plan.act_with(
          {}, [](const ActionSpace& space) { return std::make_unique<SquashedGaussian>(space); });
    }
  };

  // A policy that was given would be made random again by the first temperature.
  SacLearner(Job& run, const Options& chosen)
      : TwinLearner(run, chosen),
        options(chosen),
        temperature(chosen.temperature * (settings.from.empty() ? 1 : 0.01), settings.lr) {}
  void learn(const Transitions& steps, Metrics& metrics) override {
    SacOptions sac = options.sac;
    sac.improves_policy = !policy_must_wait();
    temperature.adam.learning_rate = optimizer->learning_rate;
    sac_update(*this, critics, temperature, steps, sac, metrics);
  }
  void visit(Archive& state) override {
    TwinLearner::visit(state);
    state("log_alpha", temperature.log_alpha.edit());
    state("adam.temperature", temperature.adam);
  }

  const Options options;
  Temperature temperature;
};

}  // namespace

constinit const Algorithm Algorithm::q_learning = Algorithm::of<QLearningLearner>(
    "q-learning", "Q-learning", "steps=1e6 lr=0.2 anneal=true epsilon=0.1");

constinit const Algorithm Algorithm::sarsa =
    Algorithm::of<SarsaLearner>("sarsa", "SARSA", "steps=1e6 lr=0.2 anneal=true epsilon=0.1");

constinit const Algorithm Algorithm::dqn =
    Algorithm::of<DqnLearner>("dqn", "DQN",
                              "steps=4e5 hidden=64,64 activation=relu init=uniform lr=1e-3 "
                              "anneal=true rollout=4 target_every=2000");

constinit const Algorithm Algorithm::td3 =
    Algorithm::of<Td3Learner>("td3", "TD3",
                              "steps=2e5 hidden=64,64 activation=relu init=uniform lr=1e-3 "
                              "anneal=true rollout=2 learning_starts=10000");

constinit const Algorithm Algorithm::sac =
    Algorithm::of<SacLearner>("sac", "SAC",
                              "steps=2e5 hidden=64,64 activation=relu init=uniform lr=1e-3 "
                              "anneal=true rollout=2 learning_starts=10000 temperature=0.1");

}  // namespace tapewalk
