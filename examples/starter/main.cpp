// The tapewalk command, with a policy that uses this project's layer: ./starter train

#include "apps/command/command_line.hpp"
#include "nn/linear.hpp"
#include "swish.hpp"

using namespace tapewalk;

int main(int argc, char** argv) {
  const NetworkMaker policy = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Sequential>(Linear(inputs, 32, random), Swish(32),
                                        Linear(32, outputs, random));
  };
  return command_line(argc, argv, {.networks = {.policy = policy}});
}
