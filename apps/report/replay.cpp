#include "apps/report/replay.hpp"

#include <cmath>
#include <utility>

#include "apps/report/table.hpp"

namespace tapewalk {
namespace {

constexpr int max_gauges = 12;
constexpr int max_replay_steps = 1000;
constexpr std::size_t max_photo_bytes = 3 << 20;

std::string first_few(const char* title, int count) {
  return count <= max_gauges ? title
                             : fmt::format("{}: the first {} of {}", title, max_gauges, count);
}

std::string name_of(const std::vector<std::string>& names, const char* kind, int i) {
  return i < std::ssize(names) ? names[i] : fmt::format("{} {}", kind, i);
}

std::string ending_of(const Simulation& simulation, Ending ending, const Look& look) {
  const std::string steps = counted(simulation.length, "step");
  if (ending == Ending::none) return fmt::format("Only the first {} are shown.", steps);
  const std::string cause = ending == Ending::truncated ? "time ran out"
                            : look.termination.empty()  ? "the environment ended it"
                                                        : look.termination;
  return fmt::format("The episode ends after {}, with a return of {}: {}.", steps,
                     readable(simulation.total_reward), cause);
}

}  // namespace

Replay Replay::of(const EnvironmentSpec& environment) {
  const ActionSpace& space = environment.actions;
  Replay replay{
      {first_few(space.is_continuous ? "Mean action" : "Action probabilities", space.size)},
      {first_few("Observation", environment.observation_size)}};
  for (int i = 0; i < std::min(space.size, max_gauges); ++i) {
    replay.actions.gauges.push_back({name_of(environment.action_names, "action", i),
                                     space.is_continuous ? space.low[i] : 0,
                                     space.is_continuous ? space.high[i] : 1});
  }
  for (int i = 0; i < std::min(environment.observation_size, max_gauges); ++i) {
    replay.observation.gauges.push_back(
        {name_of(environment.observation_names, "observation", i), -HUGE_VAL, HUGE_VAL});
  }
  return replay;
}

std::string play_episode(const Environment& environment, const Policy& policy, const Look& look,
                         Acting acting, const Random& random, const ShowFrame& show) {
  const EnvironmentSpec& spec = environment.spec();
  Simulation simulation(environment, random, look.camera ? Watched::yes : Watched::no);
  std::vector<Real> action(spec.actions.numbers());
  Tape tape;
  for (Ending ending = Ending::none;; ending = simulation.step(action).ending) {
    tape.reset();
    const Var observation = tape.constant({1, spec.observation_size}, simulation.observation());
    const Var outputs = policy.outputs(tape, simulation);

    Replay::Frame frame{.total_reward = simulation.total_reward};
    if (look.drawing) frame.picture = look.drawing(simulation.state);
    for (const Var& shown :
         {spec.actions.is_continuous ? outputs : softmax(outputs), observation}) {
      const std::span<const Real> values = shown.values();
      frame.values.insert(frame.values.end(), values.begin(),
                          values.begin() + std::min<int>(values.size(), max_gauges));
    }
    if (!show(frame, simulation) || ending != Ending::none) {
      return ending_of(simulation, ending, look);
    }
    policy.act(outputs.values(), acting, simulation.random, action);
  }
}

// When the photos outgrow their room, every other one is dropped, and they are taken half as often.
Replay record_replay(const Environment& environment, const Policy& policy, const Look& look,
                     Acting acting, const Random& random) {
  Replay replay = Replay::of(environment.spec());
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
    if (look.camera && (simulation.length % stride == 0 || simulation.is_over())) {
      frames.back().photo = look.camera(simulation).file;
      bytes += frames.back().photo.size();
    }
    return simulation.length < max_replay_steps;
  };
  replay.ending = play_episode(environment, policy, look, acting, random, keep);
  return replay;
}

}  // namespace tapewalk
