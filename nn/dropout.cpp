#include "nn/dropout.hpp"

#include "autograd/kernels/loops.hpp"

namespace tapewalk {
namespace {

// A random number for element i that needs none of the others, so that the loop can be vectorized,
// and the rule can draw it again. Multiplying carries bits up, and shifting carries them down.
TAPEWALK_INLINE std::uint32_t scramble(std::uint32_t i, std::uint64_t key) {
  std::uint32_t bits = (i + static_cast<std::uint32_t>(key)) * 0x9e3779b1U;
  bits = (bits ^ (bits >> 16) ^ static_cast<std::uint32_t>(key >> 32)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16);
}

Var drop(Var x, double probability, std::uint64_t key) {
  const Real scale = probability < 1 ? 1 / (1 - probability) : 0;
  const auto dropped = static_cast<int>(probability * (1 << 30));
  const auto forward = [&](std::span<Real> y) {
    kernels::for_each(x.size(), [=, from = x.values().data(), to = y.data()](auto i) {
      const Real scaled = scale * from[i];
      to[i] = static_cast<int>(scramble(i, key) >> 2) < dropped ? 0 : scaled;
    });
  };
  return record("dropout", x.shape(), {x}, forward,
                [=](const Backward& back) { return drop(back.gradient, probability, key); });
}

}  // namespace

Dropout::Dropout(double probability, Random& random)
    : probability_(probability), random_(random.bits()) {
  require(probability >= 0 && probability <= 1, "Dropout: {} is not a probability", probability);
}

// Shards run at the same time, so each has a stream of its own and leaves the generator alone.
Var Dropout::forward(Var x) const {
  if (!is_training() || probability_ == 0) return x;
  const Tape& tape = x.tape();
  if (!tape.shard) return drop(x, probability_, random_.bits());
  Random own = random_.stream(tape.shard->batch).stream(tape.shard->index).stream(tape.size());
  return drop(x, probability_, own.bits());
}

}  // namespace tapewalk
