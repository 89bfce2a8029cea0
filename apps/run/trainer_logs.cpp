#include "apps/run/trainer_logs.hpp"

namespace tapewalk {

void TrainerLogs::add(const Trainer& trainer, const Metrics& metrics) {
  double number = trainer.episodes() - std::ssize(trainer.batch().finished);
  for (const Episode& episode : trainer.batch().finished) {
    cells_.clear();
    for (std::size_t i = 0; i < episode.metrics.size(); ++i) {
      cells_.push_back({trainer.environment().spec().metrics[i], episode.metrics[i]});
    }
    episodes.add({++number, 1.0 * episode.step, episode.total_reward, 1.0 * episode.length},
                 cells_);
  }
  cells_.clear();
  metrics.for_each([&](const std::string& name, double value) { cells_.push_back({name, value}); });
  updates.add({1.0 * trainer.updates(), 1.0 * trainer.steps()}, cells_);
}

}  // namespace tapewalk
