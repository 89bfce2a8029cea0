#pragma once

#include "autograd/ops/ops.hpp"

namespace tapewalk {

// The keys and values of the tokens so far, so that sampling need not compute them again.
struct KeyValueCache {
  Tensor entries;  // [time, batch, 2 width]

  int length() const { return entries.shape()[0]; }
  void clear() { entries.resize({0}); }
};

// Each token's queries, keys and values, side by side in qkv [batch, time, 3 width], give its mix
// of the values of the tokens up to itself: [batch, time, width]. Each head has a part of the
// width.
Var causal_attention(Var qkv, int heads);

// The same for tokens that follow those in the cache, which they then join. It has no gradient.
Var causal_attention(Var qkv, int heads, KeyValueCache& cache);

}  // namespace tapewalk
