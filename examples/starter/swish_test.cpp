#include "swish.hpp"

#include "nn/check.hpp"

int main() {
  tapewalk::Random random(0);
  Swish layer(3);
  const tapewalk::Verdict verdict = check_module(layer, tapewalk::Tensor::normal({5, 3}, random));
  fmt::print("{}\n", verdict.message());
  return verdict ? 0 : 1;
}
