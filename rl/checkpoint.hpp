#pragma once

#include "nn/safetensors.hpp"
#include "rl/trainer.hpp"

namespace tapewalk {

// All that a Trainer needs to go on exactly as if it had never stopped: weights, moments, random
// streams, the environments in mid-episode, and the counters. docs/formats.md lists the tensors.
class Checkpoint {
 public:
  using Notes = std::map<std::string, std::string>;  // Whatever the caller wants kept with it.

  static TensorFile of(Trainer& trainer, const Notes& notes = {});

  // The trainer must be new, and made with the same settings. Returns the notes.
  static Notes restore(Trainer& trainer, const TensorFile& file);

 private:
  class Archive;
  static void exchange(Trainer& trainer, Archive& archive);
};

}  // namespace tapewalk
