#pragma once

#include "rl/batch.hpp"

namespace tapewalk {

// Steps (s, a, r, s') in no order, a row for each.
struct Transitions {
  int size() const { return rewards.size(); }

  Tensor observations, masks;  // As in a Batch.
  Tensor actions;              // [rows] for a choice. Numbers with limits run from -1 to 1.
  Tensor rewards;              // [rows]
  Tensor continues;  // [rows]: 0 if the task ended, and 1 if only time ran out or nothing.
  Tensor next_observations, next_masks;
};

// The latest `capacity` steps, as they were seen. Nothing in it is scaled, since the right scale
// changes as a run goes on.
class ReplayBuffer {
 public:
  ReplayBuffer(const EnvironmentSpec& environment, std::int64_t capacity);

  void add(const Batch& batch);  // Once it is full, each step takes the oldest one's place.

  // `count` steps, each drawn uniformly from all that it holds.
  void sample(int count, Random& random, Transitions& drawn);

  int size() const { return static_cast<int>(std::min(added, capacity_)); }
  int row_size() const { return row_size_; }
  int images_per_row() const { return 2 * frames_; }

  std::int64_t added = 0;     // Steps, those that it has forgotten too.
  std::vector<Real> numbers;  // [size(), row_size()]: the columns of Transitions, side by side.
  std::vector<Image> images;  // Byte images are not among those: each row's frames, and the next.

 private:
  EnvironmentSpec environment_;
  std::int64_t capacity_;
  int frames_, mask_size_, row_size_;
  std::vector<std::int64_t> chosen_;
};

}  // namespace tapewalk
