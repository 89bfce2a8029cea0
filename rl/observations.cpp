#include "rl/observations.hpp"

#include "autograd/kernels/loops.hpp"

namespace tapewalk {

void decode(std::span<const Image> frames, std::span<Real> numbers) {
  Real* to = numbers.data();
  for (const Image& frame : frames) {
    const std::uint8_t* from = frame->data();
    kernels::for_each(1, static_cast<int>(frame->size()),
                      [=](auto /*row*/, auto i) { to[i] = from[i] / Real{255}; });
    to += frame->size();
  }
}

// After a step, each frame but the last is one that was seen before. At the start all are alike.
void Observation::encode() {
  const int length = size() / static_cast<int>(frames.size());
  std::vector<Image> known = frames;
  std::vector<std::uint8_t> bytes;
  const Real* from = begin();
  for (Image& frame : frames) {
    bytes.resize(length);
    std::uint8_t* to = bytes.data();
    kernels::for_each(1, length, [=](auto /*row*/, auto i) {
      to[i] = static_cast<std::uint8_t>(static_cast<int>(from[i] * 255 + Real{0.5}));
    });
    from += length;
    const auto same =
        std::ranges::find_if(known, [&](const Image& old) { return old && *old == bytes; });
    frame = same != known.end()
                ? *same
                : known.emplace_back(std::make_shared<std::vector<std::uint8_t>>(bytes));
  }
}

void Observations::make_room(int rows, const EnvironmentSpec& spec) {
  frames_ = images_in(spec);
  width_ = spec.observation_size;
  resize({rows, frames_ > 0 ? 0 : width_});
  images_.resize(std::size_t{1} * rows * frames_);
}

void Observations::copy_rows(const Observations& from, int count, int place) {
  std::copy_n(from.begin(), count * shape()[1], row(place).data());
  std::copy_n(from.images_.begin(), count * frames_, images_.begin() + place * frames_);
}

Var Observations::on(Tape& tape, Rows rows) const {
  if (frames_ == 0 || size() > 0) return rows.of(*this, tape);
  const auto fill = [&](std::span<Real> y) {
    for (int i = 0; i < rows.count; ++i) {
      require(rows[i] < shape()[0], "a batch of {} steps has no row {}", shape()[0], rows[i]);
      decode(frames(rows[i]), y.subspan(i * width_));
    }
  };
  return tape.record("rows", {rows.count, width_}, {}, fill, no_gradient);
}

}  // namespace tapewalk
