#include "apps/report/replay.hpp"

#include <algorithm>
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

// Where a value lies on its gauge, from 0 to 100.
double percent_of(const Replay::Gauge& gauge, double value) {
  const double fraction = (value - gauge.low) / (gauge.high - gauge.low);
  return fraction > 0 ? 100 * std::min(fraction, 1.0) : 0;
}

// A gauge without limits gets round ones that hold the episode, with 0 at one end or in the middle.
Replay::Gauge with_limits(Replay::Gauge gauge, const std::vector<Replay::Frame>& frames,
                          std::size_t place) {
  double largest = 0;
  bool is_signed = false;
  for (const Replay::Frame& frame : frames) {
    largest = std::max(largest, std::abs(frame.values[place]));
    is_signed = is_signed || frame.values[place] < 0;
  }
  const double unit = largest > 0 ? std::pow(10, std::floor(std::log10(largest))) : 1;
  largest = unit * std::max(1.0, std::ceil(largest / unit));
  if (gauge.low < -1e30) gauge.low = is_signed ? -largest : 0;
  if (gauge.high > 1e30) gauge.high = largest;
  return gauge;
}

// Frames are separated by ; and hold "return|gauges|stroke|stroke...". A gauge is "percent value ".
// A stroke is "ink,width,path", or empty where it is the same as in the first frame.
std::string frames_data(const std::vector<Replay::Frame>& frames,
                        const std::vector<Replay::Gauge>& gauges) {
  const Strokes& first = frames[0].picture;
  std::string data;
  for (const Replay::Frame& frame : frames) {
    const bool is_first = data.empty();
    data += fmt::format("{}{}|", is_first ? "" : ";", readable(frame.total_reward));
    for (std::size_t i = 0; i < gauges.size(); ++i) {
      data += fmt::format("{:.0f} {} ", percent_of(gauges[i], frame.values[i]),
                          readable(frame.values[i]));
    }
    for (std::size_t i = 0; i < frame.picture.size(); ++i) {
      const Stroke& stroke = frame.picture[i];
      data += '|';
      if (!is_first && i < first.size() && stroke == first[i]) continue;
      data +=
          fmt::format("{},{},{}", static_cast<int>(stroke.ink), stroke.width, path_data(stroke));
    }
  }
  return data;
}

// Six bits to a letter.
std::string base64(std::string_view bytes) {
  const char* letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  unsigned bits = 0;
  int count = 0;
  for (const unsigned char byte : bytes) {
    bits = (bits & 63) << 8 | byte;
    for (count += 8; count >= 6; count -= 6) text += letters[bits >> (count - 6) & 63];
  }
  if (count > 0) text += letters[bits << (6 - count) & 63];
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::string pictures_html(const std::vector<Replay::Frame>& frames) {
  std::string html;
  for (std::size_t step = 0; step < frames.size(); ++step) {
    const std::string& photo = frames[step].photo;
    if (photo.empty()) continue;
    html += fmt::format(R"(<img alt="" data-step="{}" src="data:image/{};base64,{}">)", step,
                        photo.starts_with("\x89PNG") ? "png" : "jpeg", base64(photo));
  }
  const auto is_drawn = [](const Replay::Frame& frame) { return !frame.picture.empty(); };
  return std::ranges::any_of(frames, is_drawn) ? to_html(frames[0].picture) : html;
}

// It starts at a speed that makes the episode last a few seconds.
std::string speeds_html(std::size_t steps) {
  const int chosen = steps < 30 ? 3 : steps < 90 ? 10 : 30;
  std::string html;
  for (const int speed : {1, 3, 10, 30, 100}) {
    html += fmt::format(R"(<option value="{}"{}>{} a second</option>)", speed,
                        speed == chosen ? " selected" : "", counted(speed, "step"));
  }
  return html;
}

}  // namespace

Replay Replay::of(const EnvironmentSpec& environment, const Policy& policy) {
  const std::vector<std::string>& names = environment.observation_names;
  const bool is_cell = environment.cells > 0 && names.empty();
  std::vector<Gauge> seen(environment.observation_size, {"cell", -HUGE_VAL, HUGE_VAL});
  for (int i = 0; i < std::ssize(seen) && !is_cell; ++i) {
    seen[i].label = name_of(names, "observation", i);
  }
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

std::string Replay::to_html(const std::string& title) const {
  std::vector<Gauge> gauges;
  std::string gauges_html;
  for (const Gauges* group : {&actions, &observation}) {
    gauges_html += fmt::format("<b>{}</b>", escaped(group->title));
    for (const Gauge& each : group->gauges) {
      const Gauge& gauge = gauges.emplace_back(with_limits(each, frames, gauges.size()));
      gauges_html += fmt::format(
          R"(<span>{}</span><small>{}</small><i style="--zero:{:.0f}"></i><small>{}</small><data></data>)",
          escaped(gauge.label), readable(gauge.low), percent_of(gauge, 0), readable(gauge.high));
    }
  }
  const std::size_t steps = frames.size() - 1;
  return fmt::format(
      R"(<figure class="replay" data-frames="{}"><figcaption>{}</figcaption><p class="ending">{}</p>{})"
      R"(<div class="controls"><input type="range" aria-label="step" max="{}" value="0">)"
      R"(<button>Play</button><select aria-label="speed">{}</select><span></span></div>)"
      R"(<div class="gauges">{}</div></figure>)",
      frames_data(frames, gauges), escaped(title), escaped(ending), pictures_html(frames), steps,
      speeds_html(steps), gauges_html);
}

}  // namespace tapewalk
