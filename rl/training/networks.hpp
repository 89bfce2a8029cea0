#pragma once

#include <functional>
#include <memory>

#include "rl/encoder.hpp"

namespace tapewalk {

// Your own networks, in place of the ones that the settings describe. Leave either empty to keep
// that.
using NetworkMaker =
    std::function<std::shared_ptr<Module>(const Inputs& inputs, int outputs, Random& random)>;
struct Networks {
  NetworkMaker policy{}, critic{};

  bool any() const { return policy || critic; }
};

struct Settings;

// The network that the settings describe: convolutions if the inputs are an image, and then the
// hidden layers, of which the first is the LSTM, if there is one. With orthogonal weights,
// `last_gain` sets the size of its first outputs.
std::shared_ptr<Module> standard_network(const Settings& settings, const Inputs& inputs,
                                         int outputs, double last_gain, Random& random);

}  // namespace tapewalk
