#include "rl/critic.hpp"

#include "nn/losses.hpp"
#include "rl/policy.hpp"

namespace tapewalk {

Critic::Critic(CriticParts parts)
    : CriticParts(std::move(parts)),
      memory_{state_size(*network)},
      shards_(network->parameters(), rows_per_shard(observation_size, memory_.size)),
      minibatches_(memory_.size > 0) {
  network->eval();
}

CriticParts Critic::with_adam(const std::shared_ptr<Module>& layers, double rate, double discount) {
  require_one_mode(*layers);
  return {.network = layers,
          .optimizer = std::make_shared<Adam>(layers->parameters(), rate),
          .gamma = discount};
}

// [rows, observation_size] -> [rows]
Var Critic::value(Var observations) const {
  const Var output = (*network)(observations);
  const int rows = observations.shape()[0];
  require(output.size() == rows, "the critic's network gave {}, not [{},1]", output.shape(), rows);
  return reshape(output, {rows});
}

Tensor Critic::values_of(const Tensor& observations) {
  tape_.reset();
  return value(tape_.constant(observations)).tensor();
}

void Critic::predict(Batch& batch) {
  batch.baselines.resize({batch.size()});
  if (memory_.size > 0) return memory_.predict(batch, tape_, [&](Var x) { return value(x); });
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
  if (memory_.size > 0) return;  // Those follow from the state, and predict() has set them.
  shards_.compute({0, static_cast<int>(cut_rows_.size()), cut_rows_.data()}, batch.next_values,
                  [&](const Shard& shard) { return value(shard.of(batch.next_observations)); });
}

void Critic::estimate_advantages(Batch& batch, double lambda, Metrics& metrics) {
  predict(batch);
  predict_next(batch);
  compute_gae(batch, gamma, lambda);
  metrics.add("explained_variance", explained_variance(batch.baselines, batch.returns));
}

void Critic::fit(const Batch& batch, const Tensor& targets, Metrics& metrics, int epochs,
                 int minibatch) {
  const auto values = [&](const Shard& shard) { return value(shard.of(batch.observations)); };
  double total = 0, count = 0;  // Logged once, since the actor's thread logs too.
  const auto step = [&](Rows rows) {
    tape_.reset();
    const Var loss = shards_.mean(tape_, rows, [&](const Shard& shard) {
      return mse_loss(memory_.size > 0 ? memory_.unroll(shard, batch, values) : values(shard),
                      shard.of(targets));
    });
    total += static_cast<double>(loss.item()) * rows.count;
    count += rows.count;
    optimizer->step(tape_.backward(loss), max_gradient_norm);
  };
  for (int epoch = 0; epoch < epochs; ++epoch) {
    if (minibatch >= targets.size()) {
      step({0, targets.size()});
    } else {
      for (const Rows rows : minibatches_(batch, minibatch, random)) step(rows);
    }
  }
  if (count > 0) metrics.add("value_loss", total / count, count);
}

void require_nothing_shared(Module& other, Module& critic, const char* role) {
  for (const NamedParameter& ours : other.parameters()) {
    for (const NamedParameter& theirs : critic.parameters()) {
      require(&ours.parameter->value() != &theirs.parameter->value(),
              "the {}'s {} and the critic's {} are one parameter, and they must share none. "
              "Give each network a layer of its own",
              role, ours.name, theirs.name);
    }
  }
}

}  // namespace tapewalk
