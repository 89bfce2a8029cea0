#include "apps/report/replay.hpp"

#include <cmath>
#include <utility>

#include "apps/report/table.hpp"
#include "nn/memory.hpp"
#include "rl/distributions.hpp"

namespace tapewalk {
namespace {

constexpr int max_gauges = 12;
constexpr int max_replay_steps = 1000;
constexpr std::size_t max_photo_bytes = 3 << 20;

Replay::Gauges first_few(const char* title, const std::vector<Replay::Gauge>& all) {
  if (all.size() <= max_gauges) return {title, all};
  return {fmt::format("{}: the first {} of {}", title, max_gauges, all.size()),
          {all.begin(), all.begin() + max_gauges}};
}

std::string name_of(const std::vector<std::string>& names, const char* kind, int i) {
  return i < std::ssize(names) ? names[i] : fmt::format("{} {}", kind, i);
}

std::string ending_of(const Simulation& simulation, Step last, const Scene& scene) {
  const std::string steps = counted(simulation.length, "step");
  if (last.ending == Ending::none) return fmt::format("Only the first {} are shown.", steps);
  std::string cause = scene.termination.empty() ? "the environment ended it" : scene.termination;
  if (last.ending == Ending::truncated) {
    cause = "time ran out";
  } else if (scene.cause) {
    cause = scene.cause(simulation.state, last.reward);
  }
  return fmt::format("The episode ends after {}, with a return of {}: {}.", steps,
                     readable(simulation.total_reward), cause);
}

// Any other distribution of actions is shown by its most likely action.
bool shows_probabilities(const Policy& policy) {
  return dynamic_cast<const CategoricalActions*>(policy.distribution.get()) != nullptr;
}

Replay::Gauges action_gauges(const EnvironmentSpec& environment, const Policy& policy) {
  const ActionSpace& space = environment.actions;
  const std::vector<std::string>& names = environment.action_names;
  std::vector<Replay::Gauge> gauges;
  for (int i = 0; i < space.numbers(); ++i) {
    if (space.is_continuous) {
      gauges.push_back({name_of(names, "action", i), space.low[i], space.high[i]});
    } else if (!shows_probabilities(policy)) {
      gauges.push_back({fmt::format("choice {}", i), 0, space.counts[i] - 1.0});
    } else {
      for (int option = 0; option < space.counts[i]; ++option) {
        const bool is_plain = space.numbers() == 1 || !names.empty();
        gauges.push_back({is_plain ? name_of(names, "action", gauges.size())
                                   : fmt::format("choice {}, option {}", i, option),
                          0, 1});
      }
    }
  }
  return first_few(shows_probabilities(policy) ? "Action probabilities" : "Most likely action",
                   gauges);
}

std::vector<double> action_values(const ActionSpace& space, const Policy& policy, Var outputs) {
  std::vector<Real> values;
  if (shows_probabilities(policy)) {
    for (const int count : space.counts) {
      const int first = static_cast<int>(values.size());
      const std::span<const Real> chances =
          softmax(slice(outputs, 1, first, first + count)).values();
      values.insert(values.end(), chances.begin(), chances.end());
    }
  } else {
    values.resize(space.numbers());
    policy.distribution->most_likely(outputs.values(), values);
  }
  return {values.begin(), values.begin() + std::min<int>(values.size(), max_gauges)};
}

}  // namespace

Replay Replay::of(const EnvironmentSpec& environment, const Policy& policy) {
  const std::vector<std::string>& names = environment.observation_names;
  const bool is_cell = environment.cells > 0 && names.empty();
  std::vector<Gauge> seen(environment.observation_size, {"cell", -HUGE_VAL, HUGE_VAL});
  for (int i = 0; i < std::ssize(seen) && !is_cell; ++i)
    seen[i].label = name_of(names, "observation", i);
  return {action_gauges(environment, policy), first_few("Observation", seen)};
}

std::string play_episode(const Environment& environment, const Policy& policy, const Scene& scene,
                         Acting acting, const Random& random, const ShowFrame& show) {
  const EnvironmentSpec& spec = environment.spec();
  Simulation simulation(environment, random, scene.camera ? Watched::yes : Watched::no);
  std::vector<Real> action(spec.actions.numbers());
  Tape tape;
  Var outputs;
  Tensor remembered = Tensor::zeros({1, policy.state_size()});
  for (Step last{0, Ending::none};; last = simulation.step(action)) {
    // The last frame has no choice to make, and shows the one before.
    if (last.ending == Ending::none) {
      tape.reset();
      Var state = tape.constant(remembered);
      outputs = with_state(state, [&] { return policy.outputs(tape, simulation); });
      remembered = state.tensor();
    }
    const std::vector<Real> seen = simulation.observation();
    Replay::Frame frame{.total_reward = simulation.total_reward,
                        .values = action_values(spec.actions, policy, outputs)};
    frame.values.insert(frame.values.end(), seen.begin(),
                        seen.begin() + std::min(spec.observation_size, max_gauges));
    if (scene.drawing) frame.picture = scene.drawing(simulation.state);
    if (!show(frame, simulation) || simulation.is_over()) return ending_of(simulation, last, scene);
    policy.act(outputs.values(), acting, simulation.random, action);
  }
}

// When the photos outgrow their room, every other one is dropped, and they are taken half as often.
Replay record_replay(const Environment& environment, const Policy& policy, const Scene& scene,
                     Acting acting, const Random& random) {
  Replay replay = Replay::of(environment.spec(), policy);
  std::vector<Replay::Frame>& frames = replay.frames;
  std::size_t stride = 1;
  std::size_t bytes = 0;
  const auto keep = [&](const Replay::Frame& frame, const Simulation& simulation) {
    frames.push_back(frame);
    if (bytes > max_photo_bytes) {
      for (std::size_t i = stride; i < frames.size(); i += 2 * stride) {
        bytes -= std::exchange(frames[i].photo, {}).size();
      }
      stride = std::min<std::size_t>(2 * stride, 1024);
    }
    if (scene.camera && (simulation.length % stride == 0 || simulation.is_over())) {
      frames.back().photo = scene.camera(simulation).file;
      bytes += frames.back().photo.size();
    }
    return simulation.length < max_replay_steps;
  };
  replay.ending = play_episode(environment, policy, scene, acting, random, keep);
  return replay;
}

}  // namespace tapewalk
