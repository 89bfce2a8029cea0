// The README's example: a derivative, and then a policy that balances a pole.

#include "rl/rl.hpp"
using namespace tapewalk;

int main() {
  Tape tape;
  const Var x = tape.variable(3);
  const Var slope = tape.backward(x * x * x)[x];
  fmt::print("slope {}, curvature {}\n", slope, tape.backward(slope)[x]);  // 27 and 18

  const CartPole cartpole;
  Trainer trainer(cartpole, default_settings("CartPole-v1", Algorithm::ppo));
  while (!trainer.is_done()) trainer.update();
  fmt::print("mean return {}\n", trainer.evaluate().mean);
}
