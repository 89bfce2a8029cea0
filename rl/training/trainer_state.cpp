// All that a Trainer keeps in a checkpoint, under the names that docs/formats.md lists.

#include "rl/training/trainer.hpp"

namespace tapewalk {
namespace {

void visit_moments(Archive& state, const std::string& name, RunningMoments& moments) {
  state(name + ".count", moments.count);
  state(name + ".means", std::span(moments.means));
  state(name + ".variances", std::span(moments.variances));
}

void visit_advantages(Archive& state, AdvantageScaler& scaler) {
  state("advantages.count", scaler.recent.count);
  state("advantages.variance", scaler.recent.variance);
  state("advantages.whole_count", scaler.whole.count);
  state("advantages.whole_variance", scaler.whole.variance);
}

// One tensor for the same part of every copy, which part(copy) gives as a span.
template <class Part>
void visit_each(Archive& state, const std::string& name, const std::vector<Simulation*>& copies,
                const Part& part) {
  std::vector<typename decltype(part(*copies[0]))::value_type> all;
  for (Simulation* copy : copies) {
    for (const auto value : part(*copy)) all.push_back(value);
  }
  state(name, std::span(all));
  auto next = all.begin();
  for (Simulation* copy : copies) {
    for (auto& value : part(*copy)) value = *next++;
  }
}

void visit_copies(Archive& state, const std::vector<Simulation*>& copies) {
  visit_each(state, "envs.state", copies, [](Simulation& s) { return std::span(s.state); });
  visit_each(state, "envs.random", copies, [](Simulation& s) { return s.random.state(); });
  visit_each(state, "envs.length", copies, [](Simulation& s) { return std::span(&s.length, 1); });
  visit_each(state, "envs.return", copies,
             [](Simulation& s) { return std::span(&s.total_reward, 1); });
}

// A stateful copy's history is its episode's seed, and then an action for each step so far.
void visit_histories(Archive& state, const std::vector<Simulation*>& copies, int action_size) {
  for (Simulation* copy : copies) copy->history.resize(1 + copy->length * action_size);
  visit_each(state, "envs.histories", copies, [](Simulation& s) { return std::span(s.history); });
}

// The networks have learned where each key's numbers are. The keys are stored a byte to a number.
void visit_keys(Archive& state, const std::string& keys) {
  if (keys.empty()) return;
  std::vector<double> bytes(keys.begin(), keys.end());
  state("observations.keys", bytes);
  const std::string stored(bytes.begin(), bytes.end());
  require(stored == keys,
          "its observations had the keys {}, and now have {}. Put them back in that order, or "
          "start a new run from this one with --from",
          stored, keys);
}

}  // namespace

void Trainer::visit(Archive& state) {
  visit_keys(state, environment_.spec().observation_keys);
  state("policy", job_.policy);
  state(settings().optimizer + ".policy", *learner_->optimizer);
  state("policy.order", learner_->random);
  learner_->visit(state);

  visit_moments(state, "observations", job_.observations.moments);
  state("observations.largest_whole", std::span(job_.observations.largest_whole));
  job_.follow_observations(false);  // The policy has its own among its weights.
  visit_moments(state, "rewards", reward_scaler_.moments);
  state("rewards.discounted", std::span(reward_scaler_.discounted));
  if (settings().normalize_advantages == Normalize::running) {
    visit_advantages(state, learner_->advantage_scaler);
  }

  state("count.steps", collector_.steps_taken);
  state("count.episodes", episodes_);
  state("count.updates", updates_);
  state("count.gradient_steps", gradient_steps_);

  if (job_.plan.sampling.rollout == 0) return state("envs.random", collector_.starts);
  visit_copies(state, collector_.simulations);
  if (job_.policy.state_size() > 0) state.resizable("memory.policy", collector_.states);
  if (!environment_.is_stateful()) return;
  visit_histories(state, collector_.simulations, job_.environment.actions.numbers());
  for (Simulation* copy : collector_.simulations) {
    if (state.is_reading() && !copy->catch_up()) ++episodes_lost_;
  }
}

}  // namespace tapewalk
