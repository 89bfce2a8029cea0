#pragma once

// Published results, run again.

#include "lab/statistics.hpp"

namespace tapewalk {

struct Reproduction {
  std::string x_label, y_label;
  std::vector<Curve> curves{};

  struct Figure {
    std::string what;
    double ours;
    std::string known;
  };
  std::vector<Figure> figures{};
  std::string note{};
  std::string name = "figure";  // Of its files.
  std::string title{};          // Of its chart, if that is one of several.
};

// textbook.cpp: from Sutton and Barto's "Reinforcement Learning: An Introduction", second edition.
Reproduction gradient_bandit(const Random& random);         // Figure 2.5
Reproduction corridor_step_sizes(const Random& random);     // Figure 13.1
Reproduction corridor_with_baseline(const Random& random);  // Figure 13.2
Reproduction cliff_walk(const Random& random);              // Example 6.6
Reproduction maximization_bias(const Random& random);       // Figure 6.5

// experiments.cpp
Reproduction tutorial_job(const Random& random);

}  // namespace tapewalk
