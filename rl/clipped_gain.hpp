#pragma once

#include "autograd/ops/ops.hpp"
#include "nn/shards.hpp"

namespace tapewalk {

// The objective that PPO and GRPO share. After the first step on a batch, the batch comes from an
// older policy, so each row is weighed by ratio = pi(a | s) / pi_old(a | s), and
//
//   gain = min(ratio A, clamp(ratio, 1 - clip, 1 + clip) A)
//
// stops growing once the ratio has moved by `clip` in the direction that the advantage A asks for.
inline Var clipped_gain(Var log_ratio, Var advantage, double clip, const Shard& shard) {
  const Var ratio = exp(log_ratio);
  const Var clipped = clamp(ratio, 1 - clip, 1 + clip);
  shard.log("kl", ratio - 1 - log_ratio);  // Never negative, and unbiased.
  shard.log("clip_fraction", 1 - equal(ratio, clipped));
  return minimum(ratio * advantage, clipped * advantage);
}

}  // namespace tapewalk
