// pi(action | observation). The `encoder` makes observations into inputs, say by scaling them. The
// `network` of layers turns those into outputs, from which the `distribution` draws an action. For
// a choice the outputs are logits: distribution->forward leaves them as they are, sample calls
// Categorical::pick, and most_likely takes the largest. A mask rules out illegal actions.

#include "rl/policy.hpp"

#include <cmath>

namespace tapewalk {

Var Policy::unmasked(Var observations) const {
  const Var raw = network->forward(encoder(observations));
  if (raw.shape() != Shape{observations.shape()[0], distribution->size}) {
    fail("the policy's network turned {} into {}, not rows of {}", observations.shape(),
         raw.shape(), distribution->size);
  }
  return distribution->forward(raw);
}

Var Policy::forward(Var observations) const {
  require(!has_mask_, "this environment masks actions: call policy.outputs(observations, masks)");
  return unmasked(observations);
}

Var Policy::outputs(Var observations, Var masks) const {
  return masked(unmasked(observations), masks);
}

// log 0 is -infinity, the logit of an action that has probability 0.
Var Policy::masked(Var outputs, Var masks) const {
  return has_mask_ ? outputs + log(masks) : outputs;
}

// A shard is some of a batch's rows, and shard.of puts those rows of a tensor on its tape.
Var Policy::outputs(const Shard& shard, const Batch& batch) const {
  const Var all =
      state_size_ > 0 ? remembering(shard, batch) : unmasked(shard.of(batch.observations));
  return has_mask_ ? masked(all, shard.of(batch.masks)) : all;
}

// score(outputs, actions) gives Categorical's log_prob and entropy; score(shard, batch) runs the
// network first. So the tape leads from the weights to log pi, and the gradient can come back.
Var Policy::log_prob(Tape& tape, const Batch& batch) const {
  return score(Shard{tape, {0, batch.size()}}, batch).log_prob;
}

void Policy::act(std::span<const Real> outputs, Acting acting, Random& random,
                 std::span<Real> action) const {
  if (acting == Acting::sample) {
    require(can_sample, "the policy's file has no log_std, so there is no way to sample from it");
    return distribution->sample(outputs, random, action);
  }
  for (const Real output : outputs) require(!std::isnan(output), "the policy's output is NaN");
  distribution->most_likely(outputs, action);
}

}  // namespace tapewalk
