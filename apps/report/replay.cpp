#include "apps/report/replay.hpp"

#include <cmath>

#include "apps/report/chart.hpp"
#include "apps/report/table.hpp"

namespace tapewalk {

Replay record_replay(const Environment& environment, const Policy& policy, const Drawing& drawing,
                     Acting acting, const Random& random) {
  const EnvironmentSpec& spec = environment.spec();
  Replay replay{{}, spec.actions};
  Simulation simulation(environment, random);
  std::vector<Real> action(spec.actions.numbers());
  Tape tape;
  while (true) {
    tape.reset();
    const Var outputs = policy(tape.constant({1, spec.observation_size}, simulation.observation()));
    const auto leaning = (spec.actions.is_continuous ? outputs : softmax(outputs)).values();
    replay.frames.push_back({drawing(simulation.state),
                             simulation.total_reward,
                             {leaning.begin(), leaning.begin() + std::min(spec.actions.size, 12)}});
    if (simulation.is_over() || simulation.length == 1000) return replay;
    policy.act(outputs.values(), acting, simulation.random, action);
    simulation.step(action);
  }
}

std::string path_data(const Stroke& stroke) {
  std::string path;
  for (const Point& point : stroke.points) {
    fmt::format_to(std::back_inserter(path), "{}{} {}", path.empty() ? 'M' : 'L',
                   std::lround(point.x), std::lround(picture_height - point.y));
  }
  return stroke.points.size() == 1 ? path + "h0.01" : path;
}

std::string to_svg(const Stroke& stroke, const std::string& inside) {
  return fmt::format(
      R"(<path class="c{}" color="{}" stroke="currentColor" fill="none" stroke-width="{}" )"
      R"(stroke-linecap="round" stroke-linejoin="round" d="{}">{}</path>)",
      static_cast<int>(stroke.ink), palette(stroke.ink), stroke.width, path_data(stroke), inside);
}

// page.js reads data-frames: frames are separated by ; and hold "return|leanings|path|path...". A
// path is left empty where it is the same as in the first frame.
std::string Replay::to_html(const std::string& title) const {
  const std::vector<Stroke>& first = frames[0].picture;
  std::string data;
  const auto out = std::back_inserter(data);
  for (const Frame& frame : frames) {
    fmt::format_to(out, "{}{}|", data.empty() ? "" : ";",
                   std::round(frame.total_reward * 100) / 100);
    for (const Real value : frame.leaning) fmt::format_to(out, "{} ", std::lround(100 * value));
    for (std::size_t i = 0; i < std::min(first.size(), frame.picture.size()); ++i) {
      data += '|';
      if (frame.picture[i].points != first[i].points) data += path_data(frame.picture[i]);
    }
  }
  std::string strokes;
  for (const Stroke& stroke : first) strokes += to_svg(stroke);
  std::string meters;
  for (std::size_t i = 0; i < frames[0].leaning.size(); ++i) {
    meters += fmt::format(R"(<span>{} {}</span><progress></progress><output></output>)",
                          actions.is_continuous ? "mean of action" : "probability of action", i);
  }
  return fmt::format(
      R"(<figure class="replay" data-frames="{}" data-low="{}" data-high="{}"><figcaption>{}</figcaption>)"
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)"
      R"(<div class="controls"><button>Play</button><input type="range" aria-label="step" max="{}" value="0">)"
      R"(<output></output></div><div class="leanings">{}</div></figure>)"
      "\n",
      data, actions.is_continuous ? std::max(std::ranges::min(actions.low), -1e3) : 0,
      actions.is_continuous ? std::min(std::ranges::max(actions.high), 1e3) : 1, escaped(title),
      picture_width, picture_height, escaped(title), strokes, frames.size() - 1, meters);
}

}  // namespace tapewalk
