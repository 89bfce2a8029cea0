#include "rl/critic.hpp"

namespace tapewalk {

Critic::Critic(std::shared_ptr<Module> layers, const Module* standardize, double max_gradient_norm,
               Random stream)
    : network(std::move(layers)),
      learner(*network, max_gradient_norm, stream),
      standardize_(standardize) {
  network->eval();
}

// [rows, observation_size] -> [rows]
Var Critic::value(Var observations) const {
  const Var output =
      (*network)(standardize_ != nullptr ? (*standardize_)(observations) : observations);
  const int rows = observations.shape()[0];
  require(output.size() == rows, "the critic's network gave {}, not [{},1]", output.shape(), rows);
  return reshape(output, {rows});
}

double Critic::fit(const Batch& batch, Rows rows) {
  double error = 0;
  learner.descend(rows, [&](const auto& on_tape) {
    const Var predictions = value(on_tape(batch.observations));
    const Var loss = sum(square(predictions - on_tape(batch.returns))) / rows.count;
    error += loss.item();
    return loss;
  });
  return error;
}

void Critic::predict(Batch& batch) {
  batch.baselines.resize({batch.size()});
  compute_values(batch.observations, {0, batch.size()}, batch.baselines);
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
  compute_values(batch.next_observations, {0, static_cast<int>(cut_rows_.size()), cut_rows_.data()},
                 batch.next_values);
}

void Critic::compute_values(const Tensor& observations, Rows rows, Tensor& values) {
  learner.compute(rows, values, [&](const auto& on_tape) { return value(on_tape(observations)); });
}

}  // namespace tapewalk
