// A policy network of your own, with the whole tapewalk command around it:
//   build/bin/example_own_network train --algo ppo

#include "apps/command/command_line.hpp"
#include "examples/mish.hpp"
#include "nn/nn.hpp"

using namespace tapewalk;

int main(int argc, char** argv) {
  const NetworkMaker network = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Sequential>(Linear(inputs, 64, random), examples::Mish(),
                                        Linear(64, 64, random), examples::Mish(),
                                        Linear(64, outputs, random));
  };
  return command_line(argc, argv, {.networks = {.policy = network, .critic = network}});
}
