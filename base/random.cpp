#include "base/random.hpp"

#include <cmath>
#include <utility>

namespace tapewalk {
namespace {

// SplitMix64: advances the counter and scrambles it, so that near counters give unrelated results.
std::uint64_t split_mix(std::uint64_t& counter) {
  std::uint64_t z = counter += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

}  // namespace

Random::Random(std::uint64_t seed) {
  for (std::uint64_t& word : state_) word = split_mix(seed);
}

Random Random::stream(std::uint64_t id) const {
  std::uint64_t seed = split_mix(id);
  for (const std::uint64_t word : state_) {
    seed ^= word;
    seed = split_mix(seed);
  }
  return Random(seed);
}

// Marsaglia's polar method: draw a point in the unit disc and stretch it.
double Random::normal() {
  while (true) {
    const double x = uniform(-1, 1);
    const double y = uniform(-1, 1);
    const double square = x * x + y * y;
    if (square > 0 && square < 1) return x * std::sqrt(-2 * std::log(square) / square);
  }
}

// Fisher and Yates: each place in turn takes one of the items not yet placed.
void Random::shuffle(std::span<int> items) {
  for (int left = static_cast<int>(items.size()); left > 1; --left) {
    std::swap(items[left - 1], items[below(left)]);
  }
}

}  // namespace tapewalk
