#pragma once

#include <optional>

#include "envs/environment.hpp"
#include "rl/normalizers.hpp"

namespace tapewalk {

// What a network of your own is told of its input. Take it as an int if the size is all you need.
struct Inputs {
  Inputs(int numbers) : size(numbers), shape{numbers} {}
  operator int() const { return size; }

  int size;       // How many numbers make one observation.
  Shape shape;    // Of one observation. The network gets [rows, shape...].
  int cells = 0;  // If the observation is a cell's number: how many cells there are.
};

// [channels, height, width] if an observation is an image: of bytes, or at least 5 x 5. Other
// numbers than bytes have their channels last if that axis is the shortest.
std::optional<Shape> image_shape(const EnvironmentSpec& spec);

// Turns observations [rows, observation_size] into a network's input.
//
//                     our MLP gets            a network of your own gets
//   a cell's number   a one-hot vector        the number
//   any other         it, standardized        the same, in its shape, with symbols as they are
//
// Our convolutions get an image in its image_shape.
// A symbol is a whole number whose exact value may matter: a small one, such as a mask's 0 or 1,
// or one that the network uses as an index or only in comparisons.
class ObservationEncoder {
 public:
  ObservationEncoder(const EnvironmentSpec& environment, bool is_for_own_network, bool standardizes,
                     bool is_for_convolutions = false);

  const Inputs& inputs() const { return inputs_; }
  // Whether a network of our MLP's form would get the same input.
  bool is_as_for_mlp() const { return inputs_.cells == 0 && inputs_.shape.rank() == 1; }
  Var operator()(Var observations) const;

  // Finds out which numbers a network of your own reads exactly, by trying it.
  void study(const Module& network);
  void follow(const ObservationStatistics& seen);

  int observation_size;
  std::optional<Standardize> standardize;

 private:
  Var shaped(Var rows) const;
  void probe(const Module& network);
  void find_indices(const Module& network, int first, int end);

  Inputs inputs_;
  bool is_for_own_network_ = false;
  int one_hot_size_ = 0;
  int frames_to_turn_ = 0;  // So many images have their channels last, and must get them first.
  std::vector<bool> is_read_exactly_;
};

}  // namespace tapewalk
