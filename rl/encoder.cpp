#include "rl/encoder.hpp"

#include "autograd/backward.hpp"
#include "nn/memory.hpp"

namespace tapewalk {
namespace {

constexpr double largest_small_number = 10;

bool has_channels_last(const EnvironmentSpec& spec) {
  const std::vector<int>& shape = spec.observation_shape;
  return !spec.is_byte_image && shape[2] < std::min(shape[0] / spec.frames, shape[1]);
}

}  // namespace

std::optional<Shape> image_shape(const EnvironmentSpec& spec) {
  const std::vector<int>& shape = spec.observation_shape;
  if (shape.size() != 3) return std::nullopt;
  Shape image = has_channels_last(spec)
                    ? Shape{shape[2] * spec.frames, shape[0] / spec.frames, shape[1]}
                    : Shape{shape[0], shape[1], shape[2]};
  if (!spec.is_byte_image && std::min(image[1], image[2]) < 5) return std::nullopt;
  return image;
}

ObservationEncoder::ObservationEncoder(const EnvironmentSpec& environment, bool is_for_own_network,
                                       bool standardizes, bool is_for_convolutions)
    : observation_size(environment.observation_size),
      inputs_(environment.observation_size),
      is_for_own_network_(is_for_own_network) {
  if (standardizes && environment.cells == 0) standardize.emplace(inputs_.size);
  if (is_for_own_network) {
    inputs_.cells = environment.cells;
    if (!environment.observation_shape.empty()) inputs_.shape = {};
    for (const int length : environment.observation_shape) inputs_.shape.append(length);
  } else if (const std::optional<Shape> image = image_shape(environment);
             image && is_for_convolutions) {
    inputs_.shape = *image;
    if (has_channels_last(environment)) frames_to_turn_ = environment.frames;
  } else if (environment.cells > 0) {
    inputs_ = one_hot_size_ = environment.cells;
  }
}

Var ObservationEncoder::operator()(Var observations) const {
  if (one_hot_size_ > 0) {
    return one_hot(reshape(observations, {observations.size()}), one_hot_size_);
  }
  return shaped(standardize ? (*standardize)(observations) : observations);
}

Var ObservationEncoder::shaped(Var rows) const {
  if (inputs_.shape.rank() == 1) return rows;
  if (frames_to_turn_ > 0) {
    const int channels = inputs_.shape[0] / frames_to_turn_;
    rows = transpose(reshape(rows, {rows.shape()[0], frames_to_turn_, -1, channels}));
  }
  return reshape(rows, inputs_.shape.with_new_axis(0, rows.shape()[0]));
}

// The probe is a row of ones, which is valid as a mask and as an index. No gradient flows to a
// number that is only compared, or only looked up.
void ObservationEncoder::study(const Module& network) {
  if (!standardize || !is_for_own_network_) return;
  if (state_size(network) > 0) {
    return probe(TwoSteps(const_cast<Module&>(network)));  // It is only run.
  }
  probe(network);
}

void ObservationEncoder::probe(const Module& network) {
  is_read_exactly_.assign(inputs_.size, true);
  try {
    Tape tape;
    Random random(0);
    const Var ones = tape.variable(Tensor::ones({1, inputs_.size}));
    const Var outputs = network(shaped(ones));
    const Var weights = tape.constant(Tensor::normal(outputs.shape(), random));
    const Var slopes = tape.backward(sum(outputs * weights))[ones];
    for (int i = 0; i < inputs_.size; ++i) is_read_exactly_[i] = slopes.values()[i] == 0;
  } catch (const std::exception&) {
    return;  // So particular a network gets all whole numbers as they are.
  }
  find_indices(network, 0, inputs_.size);
}

// An index that is not whole is refused. Halving the columns finds the few that are indices.
void ObservationEncoder::find_indices(const Module& network, int first, int end) {
  Tensor probe = Tensor::ones({1, inputs_.size});
  std::fill(probe.begin() + first, probe.begin() + end, 0.5);
  try {
    Tape tape;
    network(shaped(tape.constant(probe)));
    return;
  } catch (const std::exception&) {
    if (end - first == 1) is_read_exactly_[first] = true;
  }
  if (end - first == 1) return;
  find_indices(network, first, (first + end) / 2);
  find_indices(network, (first + end) / 2, end);
}

void ObservationEncoder::follow(const ObservationStatistics& seen) {
  if (!standardize || seen.moments.count == 0) return;
  for (int i = 0; i < inputs_.size; ++i) {
    const double largest = seen.largest_whole[i];
    const bool is_symbol = is_for_own_network_ && std::isfinite(largest) &&
                           (largest <= largest_small_number || is_read_exactly_.at(i));
    standardize->mean[i] = is_symbol ? 0 : seen.moments.means[i];
    standardize->scale[i] = is_symbol ? 1 : seen.moments.scale(i);
  }
}

}  // namespace tapewalk
