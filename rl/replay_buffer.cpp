#include "rl/replay_buffer.hpp"

namespace tapewalk {

ReplayBuffer::ReplayBuffer(const EnvironmentSpec& environment, std::int64_t capacity)
    : environment_(environment),
      capacity_(capacity),
      frames_(images_in(environment)),
      mask_size_(environment.actions.has_mask ? environment.actions.size : 0),
      row_size_(2 * ((frames_ > 0 ? 0 : environment.observation_size) + mask_size_) +
                environment.actions.numbers() + 2) {
  require(capacity >= 1 && capacity <= 1 << 30, "a replay buffer cannot hold {} steps", capacity);
}

void ReplayBuffer::add(const Batch& batch) {
  const ActionSpace& space = environment_.actions;
  for (int t = 0; t < batch.size(); ++t) {
    const std::int64_t row = added++ % capacity_;
    numbers.resize(std::int64_t{size()} * row_size_);
    Real* next = &numbers[row * row_size_];
    next = std::ranges::copy(batch.observations.row(t), next).out;
    next = std::ranges::copy(batch.masks.row(t), next).out;
    for (int i = 0; i < space.numbers(); ++i) *next++ = space.to_unit(i, batch.actions.row(t)[i]);
    *next++ = batch.rewards[t];
    *next++ = batch.endings[t] == Ending::terminated ? 0 : 1;
    next = std::ranges::copy(batch.next_observations.row(t), next).out;
    std::ranges::copy(batch.next_masks.row(t), next);
    if (frames_ == 0) continue;
    images.resize(std::int64_t{size()} * images_per_row());
    Image* rest = std::ranges::copy(batch.observations.frames(t), &images[row * 2 * frames_]).out;
    std::ranges::copy(batch.next_observations.frames(t), rest);
  }
}

void ReplayBuffer::sample(int count, Random& random, Transitions& drawn) {
  require(size() > 0 && count > 0, "cannot draw {} steps from a buffer of {}", count, size());
  const ActionSpace& space = environment_.actions;
  drawn.observations.resize({count, environment_.observation_size});
  drawn.masks.resize({count, mask_size_});
  drawn.actions.resize(space.counts.size() == 1 ? Shape{count} : Shape{count, space.numbers()});
  drawn.rewards.resize({count});
  drawn.continues.resize({count});
  drawn.next_observations.resize(drawn.observations.shape());
  drawn.next_masks.resize(drawn.masks.shape());

  // All are chosen first, so that the memory can fetch many at once.
  chosen_.resize(count);
  for (std::int64_t& row : chosen_) {
    row = random.below(size());
    __builtin_prefetch(&numbers[row * row_size_]);
    __builtin_prefetch(&numbers[(row + 1) * row_size_ - 1]);
  }
  int first = 0, first_image = 0;
  for (Tensor* column : {&drawn.observations, &drawn.masks, &drawn.actions, &drawn.rewards,
                         &drawn.continues, &drawn.next_observations, &drawn.next_masks}) {
    const std::size_t width = column->size() / count;
    if (frames_ > 0 && (column == &drawn.observations || column == &drawn.next_observations)) {
      for (int t = 0; t < count; ++t) {
        decode(std::span(images).subspan(chosen_[t] * 2 * frames_ + first_image, frames_),
               column->row(t));
      }
      first_image += frames_;
      continue;
    }
    for (int t = 0; t < count && width > 0; ++t) {
      copy_row(&numbers[chosen_[t] * row_size_ + first], {column->begin() + t * width, width});
    }
    first += static_cast<int>(width);
  }
}

}  // namespace tapewalk
