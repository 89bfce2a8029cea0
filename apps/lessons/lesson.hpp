#pragma once

// What the lessons share, so that each can keep to its one idea: claims, figures and many seeds.

#include "apps/report/chart.hpp"
#include "lab/lab.hpp"

namespace tapewalk {

class Lesson {
 public:
  // Given a folder as its argument, a lesson saves its figure there.
  Lesson(int argc, char** argv) : folder_(argc > 1 ? argv[1] : "") {}

  void claim(bool holds, const std::string& what) {
    fmt::print("{}: {}\n", holds ? "ok" : "WRONG", what);
    if (!holds) status_ = 1;
  }

  void save(const std::string& name, const std::string& figure) const {
    if (folder_.empty()) return;
    std::filesystem::create_directories(folder_);
    write_file(folder_ / name, figure);
    fmt::print("Saved {}\n", (folder_ / name).string());
  }

  int status() const { return status_; }

 private:
  Path folder_;
  int status_ = 0;
};

// Adds a batch's finished episodes to a curve of return against steps.
inline void log_returns(const Batch& batch, Curve& curve) {
  for (const Episode& episode : batch.finished) {
    curve.x.push_back(episode.step);
    curve.y.push_back(episode.total_reward);
  }
}

// One run of the library's Trainer, with a seed drawn from `seeds`.
inline Curve learning_curve(const Environment& environment, Settings settings, Random seeds,
                            const Networks& networks = {}) {
  settings.seed = seeds.below(1'000'000);
  Trainer trainer(environment, settings, networks);
  Curve curve;
  while (!trainer.is_done()) {
    trainer.update();
    log_returns(trainer.batch(), curve);
  }
  return curve;
}

struct Result {
  Curve curve;   // The typical run, in a band that holds the middle half of the runs.
  double score;  // The median over the runs of their mean return in the last 20 episodes.
};

// Calls train(random), which returns a learning curve, for each seed, and prints how the runs
// ended.
template <class Train>
Result over_seeds(const std::string& name, int seeds, const Train& train) {
  const std::vector<Curve> runs = for_each_seed(seeds, [&](int seed) {
    const Curve raw = train(Random(seed));
    Curve smooth = raw;
    for (int i = 0; i < std::ssize(raw.y); ++i) {
      smooth.y[i] = mean_of({raw.y.begin() + std::max(0, i - 19), raw.y.begin() + i + 1});
    }
    return smooth;
  });
  Sample scores;
  for (const Curve& run : runs) scores.push_back(run.y.back());
  fmt::print("{:<26} worst {:7.1f}   median {:7.1f}   best {:7.1f}   ({} seeds)\n", name,
             quantile(scores, 0), quantile(scores, 0.5), quantile(scores, 1), seeds);
  return {typical_curve(name, runs), quantile(scores, 0.5)};
}

inline std::string learning_chart(const std::string& title, const std::vector<Curve>& curves) {
  return LineChart{title, "environment steps", "return, mean of 20 episodes", curves}.to_svg();
}

}  // namespace tapewalk
