#include "apps/run/trainer_logs.hpp"

namespace tapewalk {

void TrainerLogs::add(const Trainer& trainer, const Update& update) {
  double number = trainer.episodes() - std::ssize(trainer.batch().finished);
  for (const Episode& episode : trainer.batch().finished) {
    episodes.add({++number, 1.0 * episode.step, episode.total_reward, 1.0 * episode.length});
  }
  cells_ = {{"policy_loss", update.policy_loss},
            {"entropy", update.entropy},
            {"gradient_norm", update.gradient_norm},
            {"learning_rate", trainer.learning_rate()}};
  if (trainer.settings().has_critic()) {
    cells_.push_back({"value_loss", update.value_loss});
    cells_.push_back({"explained_variance", update.explained_variance});
  }
  if (trainer.settings().algo == Algorithm::ppo) {
    cells_.push_back({"kl", update.kl});
    cells_.push_back({"clip_fraction", update.clip_fraction});
  }
  updates.add({1.0 * trainer.updates(), 1.0 * trainer.steps()}, cells_);
}

}  // namespace tapewalk
