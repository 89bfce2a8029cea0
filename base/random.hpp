#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace tapewalk {

// Blackman and Vigna's xoshiro256++ generator. The distributions are written here because those of
// <random> differ between standard libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0);

  // An independent generator for one environment, shard or purpose; this one does not advance.
  // With `seed + i` in its place, environment 1 of seed 0 would repeat environment 0 of seed 1.
  Random stream(std::uint64_t id) const;

  std::uint64_t bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  // In [0, 1): a double has 53 bits of precision.
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  // One of 0, 1, ..., count - 1.
  int below(int count) { return static_cast<int>(uniform() * count); }

  // Mean 0, standard deviation 1.
  double normal();

  void shuffle(std::span<int> items);

  // All that a checkpoint needs to continue the sequence.
  std::span<std::uint64_t> state() { return state_; }

 private:
  std::array<std::uint64_t, 4> state_{};
};

}  // namespace tapewalk
