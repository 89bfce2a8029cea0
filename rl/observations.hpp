#pragma once

// Observations are rows of a Tensor, unless they are byte images. As numbers, a step of four
// frames of 84 x 84 x 3 would take 680 kB. As bytes, with each frame kept once, it takes 21.

#include <memory>

#include "autograd/kernels/copy_row.hpp"
#include "envs/simulation.hpp"
#include "nn/rows.hpp"

namespace tapewalk {

// One frame. All the steps that see it share it, and it goes when the last of them does.
using Image = std::shared_ptr<const std::vector<std::uint8_t>>;

// How many images make one observation: 0 if it is not a byte image.
inline int images_in(const EnvironmentSpec& spec) { return spec.is_byte_image ? spec.frames : 0; }

// The numbers from 0 to 1 that these frames stand for, one frame after another.
void decode(std::span<const Image> frames, std::span<Real> numbers);

// What one copy of an environment shows at present: a row of numbers, and also its frames, if any.
struct Observation : Tensor {
  explicit Observation(const EnvironmentSpec& spec)
      : Tensor(zeros({1, spec.observation_size})), frames(images_in(spec)) {}

  void take_from(const Simulation& simulation) {
    simulation.observe(*this);
    if (!frames.empty()) encode();
  }

  std::vector<Image> frames;

 private:
  void encode();
};

// A row for each step. Rows of byte images have no numbers here, and shard.of() decodes them.
class Observations : public Tensor {
 public:
  using Tensor::operator=;

  void make_room(int rows, const EnvironmentSpec& spec);  // Keeps the rows that it has.

  void set(int i, const Observation& seen) {
    if (frames_ == 0) return copy_row(seen.begin(), row(i));
    std::ranges::copy(seen.frames, &images_[std::size_t{1} * i * frames_]);
  }

  // The first `count` rows of `from`, into the rows from `place` on.
  void copy_rows(const Observations& from, int count, int place);

  // The frames of a row: none, unless it is a byte image.
  std::span<const Image> frames(int i) const {
    return std::span(images_).subspan(std::size_t{1} * i * frames_, frames_);
  }

  Var on(Tape& tape, Rows rows) const;  // Those rows as numbers, of either kind.

 private:
  int frames_ = 0, width_ = 0;  // Of one observation: its images, and its numbers.
  std::vector<Image> images_;
};

}  // namespace tapewalk
