#include "rl/collector.hpp"

#include "base/parallel.hpp"

namespace tapewalk {

// The groups depend on the number of copies alone, so threads cannot change the result.
Collector::Collector(const Environment& environment, int copies, const Random& random,
                     Acting acting)
    : acting_(acting) {
  require(copies >= 1, "a collector needs at least one copy of the environment, not {}", copies);
  simulations = make_simulations(environment, copies, random);
  const int groups = copies < 4 ? 1 : std::clamp(copies / 128, 2, 16);
  for (int i = 0; i < groups; ++i) {
    Group& group = groups_.emplace_back();
    group.first = copies * i / groups;
    group.count = copies * (i + 1) / groups - group.first;
  }
}

// Step t of each copy in a group: observe, act, and write the row. Each copy has `length` rows of
// the batch; 0 stands for a single copy that goes on until its episode ends.
void Collector::step(Group& group, const Policy& policy, int t, int length, Batch& batch) {
  const int width = batch.observations.shape()[1];
  const int output_width = batch.outputs.shape()[1];
  const auto observe = [&](std::span<Real> all) {
    for (int i = 0; i < group.count; ++i) {
      simulations[group.first + i].observe(all.subspan(i * width, width));
    }
  };
  group.tape.reset();
  const Var observations =
      group.tape.record("observe", {group.count, width}, {}, observe, no_gradient);
  const std::span<const Real> seen = observations.values();
  const std::span<const Real> outputs = policy(observations).values();

  for (int i = 0; i < group.count; ++i) {
    const int copy = group.first + i;
    Simulation& simulation = simulations[copy];
    const int row = copy * length + t;
    std::ranges::copy(seen.subspan(i * width, width), batch.observations.row(row).begin());
    std::ranges::copy(outputs.subspan(i * output_width, output_width),
                      batch.outputs.row(row).begin());
    const std::span<Real> action = batch.actions.row(row);
    policy.act(outputs.subspan(i * output_width, output_width), acting_, simulation.random, action);

    const auto [reward, ending] = simulation.step(action);
    batch.rewards[row] = reward;
    batch.endings[row] = ending == Ending::none && t == length - 1 ? Ending::paused : ending;
    simulation.observe(batch.next_observations.row(row));
    if (ending != Ending::none) {
      const std::int64_t step = steps_taken + t * std::ssize(simulations) + copy + 1;
      group.finished.push_back({step, simulation.total_reward, simulation.length});
      simulation.reset();
    }
  }
}

void Collector::collect_episodes(const Policy& policy, Quota quota, Batch& batch) {
  require(simulations.size() == 1, "whole episodes need a collector of one copy");
  const EnvironmentSpec& environment = simulations[0].environment().spec();
  Group& group = groups_[0];
  int t = 0;
  for (int episodes = 0; (episodes < quota.episodes || t < quota.steps) && episodes < quota.at_most;
       ++episodes) {
    do {
      if (t == 0 || t == batch.size()) {
        batch.resize(std::max(2 * t + 16, batch.size()), environment);
      }
      step(group, policy, t, 0, batch);
    } while (batch.endings[t++] == Ending::none);
  }
  batch.resize(t, environment);
  finish(batch);
}

void Collector::collect_rollout(const Policy& policy, int length, Batch& batch) {
  batch.resize(Shape{static_cast<int>(simulations.size()), length}.size(),
               simulations[0].environment().spec());
  parallel_for(static_cast<int>(groups_.size()), [&](int i) {
    for (int t = 0; t < length; ++t) step(groups_[i], policy, t, length, batch);
  });
  finish(batch);
}

void Collector::finish(Batch& batch) {
  batch.finished.clear();
  for (Group& group : groups_) {
    batch.finished.insert(batch.finished.end(), group.finished.begin(), group.finished.end());
    group.finished.clear();
  }
  std::ranges::sort(batch.finished, {}, &Episode::step);
  steps_taken += batch.size();
}

}  // namespace tapewalk
