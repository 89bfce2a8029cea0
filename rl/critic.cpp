#include "rl/critic.hpp"

#include "nn/losses.hpp"
#include "rl/returns.hpp"

namespace tapewalk {
namespace {

double critic_rate(const Settings& settings) {
  return settings.critic_lr > 0 ? settings.critic_lr : settings.lr;
}

}  // namespace

Critic::Critic(Job& job)
    : job_(job),
      encoder_(job.environment, job.networks.critic != nullptr,
               job.settings.normalize_observations),
      network_(make_network(job.networks.critic, encoder_, 1, 1, job.settings,
                            stream_for(Purpose::critic_weights, job.settings.seed))),
      optimizer_(job.plan.make_optimizer(network_->parameters(), critic_rate(job.settings))),
      random_(stream_for(Purpose::critic_order, job.settings.seed)),
      shards_(network_->parameters()) {
  const std::vector<NamedParameter> policy = job.policy.parameters();
  for (const auto& [name, parameter] : network_->parameters()) {
    require(std::ranges::count(policy, parameter, &NamedParameter::parameter) == 0,
            "the policy and the critic both use {}; they must share no parameter", name);
  }
}

// [rows, observation_size] -> [rows]
Var Critic::value(Var observations) const {
  const Var output = (*network_)(encoder_(observations));
  const int rows = observations.shape()[0];
  require(output.size() == rows, "the critic's network gave {}, not [{},1]", output.shape(), rows);
  return reshape(output, {rows});
}

void Critic::predict(Batch& batch) {
  encoder_.follow(job_.observations);
  batch.baselines.resize({batch.size()});
  shards_.compute({0, batch.size()}, batch.baselines,
                  [&](const Shard& shard) { return value(shard.of(batch.observations)); });
}

// Inside an episode, s' is the next row's s, whose value is known already.
void Critic::predict_next(Batch& batch) {
  batch.next_values.resize({batch.size()});
  cut_rows_.clear();
  for (int t = 0; t < batch.size(); ++t) {
    const Ending ending = batch.endings[t];
    if (ending == Ending::none) batch.next_values[t] = batch.baselines[t + 1];
    if (ending == Ending::truncated || ending == Ending::paused) cut_rows_.push_back(t);
  }
  shards_.compute({0, static_cast<int>(cut_rows_.size()), cut_rows_.data()}, batch.next_values,
                  [&](const Shard& shard) { return value(shard.of(batch.next_observations)); });
}

void Critic::estimate_advantages(Batch& batch, double lambda, Metrics& metrics) {
  predict(batch);
  predict_next(batch);
  compute_gae(batch, job_.settings.gamma, lambda);
  metrics.add("explained_variance", explained_variance(batch.baselines, batch.returns));
}

void Critic::fit(const Tensor& observations, const Tensor& targets, Metrics& metrics, int epochs,
                 int minibatch) {
  const auto step = [&](Rows rows) {
    tape_.reset();
    const Var loss = shards_.mean(tape_, rows, [&](const Shard& shard) {
      return mse_loss(value(shard.of(observations)), shard.of(targets));
    });
    metrics.add("value_loss", loss.item(), rows.count);
    optimizer_->step(tape_.backward(loss), job_.max_gradient_norm());
  };
  encoder_.follow(job_.observations);
  optimizer_->learning_rate = job_.annealing * critic_rate(job_.settings);
  for (int epoch = 0; epoch < epochs; ++epoch) {
    if (minibatch >= targets.size()) {
      step({0, targets.size()});
    } else {
      for (const Rows rows : minibatches_(targets.size(), minibatch, random_)) step(rows);
    }
  }
}

void Critic::visit(Archive& state) {
  state("critic", *network_);
  state(job_.settings.optimizer + ".critic", *optimizer_);
  state("critic.order", random_);
}

}  // namespace tapewalk
