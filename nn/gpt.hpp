#pragma once

// A small GPT, made of the public layers. nn.hpp leaves it out, so its names stay free for yours.

#include <vector>

#include "nn/attention.hpp"
#include "nn/embedding.hpp"
#include "nn/normalization.hpp"

namespace tapewalk {

struct GptSizes {
  int tokens;   // How many different ones there are.
  int context;  // The most that a sequence may have.
  int width = 64, heads = 4, blocks = 2;
};

// Attention, which mixes the tokens, and then an MLP on each. Both add to what they are given.
class GptBlock : public Module {
 public:
  GptBlock(int width, int heads, Random& random);

  Var forward(Var x) const override { return add_mlp(x + attention(norm1(x))); }
  Var forward_from(Var x, int first) const {
    return add_mlp(slice(x + attention(norm1(x)), 1, first, x.shape()[1]));
  }
  Var extend(Var x, KeyValueCache& cache) const {
    return add_mlp(x + attention.extend(norm1(x), cache));
  }
  void visit(Visitor& visitor) override;

  LayerNorm norm1;
  CausalSelfAttention attention;
  LayerNorm norm2;
  Linear up, down;

 private:
  Var add_mlp(Var x) const { return x + down(gelu(up(norm2(x)))); }
};

// From tokens [batch, time] to the logits [batch, time, tokens] of the token after each.
class GPT : public Module {
 public:
  GPT(GptSizes sizes, Random& random);

  Var forward(Var sequence) const override;

  // Only the logits from place `first` on, which spares the last block some work on a prompt.
  Var forward_from(Var sequence, int first) const;

  // For sampling. `sequence` has only the tokens that are new since the last call with this cache,
  // which starts empty. The result is the logits [batch, tokens] of the token after the last.
  using Cache = std::vector<KeyValueCache>;
  Var extend(Var sequence, Cache& cache) const;

  void visit(Visitor& visitor) override;
  const GptSizes& sizes() const { return sizes_; }

  Embedding tokens, places;
  std::vector<GptBlock> blocks;
  LayerNorm norm;
  Linear head;

 private:
  Var embed(Var sequence, int start) const;

  GptSizes sizes_;
};

}  // namespace tapewalk
