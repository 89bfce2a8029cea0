#pragma once

#include "apps/report/drawings.hpp"
#include "rl/collector.hpp"

namespace tapewalk {

// One episode, as something to watch.
struct Replay {
  struct Frame {
    std::vector<Stroke> picture;
    double total_reward;        // Before this frame's action.
    std::vector<Real> leaning;  // Each action's probability, or the mean of each continuous one.
  };
  std::vector<Frame> frames;
  ActionSpace actions;

  // A player with its controls, for a Page.
  std::string to_html(const std::string& title) const;
};

// Keeps the first 1,000 steps, and the first 12 actions.
Replay record_replay(const Environment& environment, const Policy& policy, const Drawing& drawing,
                     Acting acting, const Random& random);

// A stroke as an SVG path's data, and as a whole <path> around `inside`.
std::string path_data(const Stroke& stroke);
std::string to_svg(const Stroke& stroke, const std::string& inside = "");

}  // namespace tapewalk
