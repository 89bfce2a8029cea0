#include "rl/twin_critics.hpp"

#include "base/parallel.hpp"
#include "nn/losses.hpp"
#include "rl/critic.hpp"

namespace tapewalk {
namespace {

Var action_values(const Module& network, Var input) {
  const Var output = network(input);
  const int rows = input.shape()[0];
  require(output.size() == rows, "the critic's network gave {}, not [{},1]", output.shape(), rows);
  return reshape(output, {rows});
}

// Q and dQ/dx for each row x. A row's value depends on that row alone, so the gradient of their sum
// holds them all.
void find_values_and_slopes(TwinCritics::One& critic, const Shape& shape,
                            std::span<const Real> input) {
  critic.input.resize(shape);
  std::ranges::copy(input, critic.input.begin());
  critic.tape.reset();
  const Var x = critic.tape.variable(critic.input);
  critic.values = action_values(*critic.network, x);
  critic.slopes = critic.tape.backward(sum(critic.values), {x})[x];
}

// Those, as one op on the input's tape.
Var as_op(const TwinCritics::One& critic, Var input) {
  const Var slopes = input.tape().constant(input.shape(), critic.slopes.values());
  const auto copy = [&](std::span<Real> y) {
    std::ranges::copy(critic.values.values(), y.begin());
  };
  return record("critic", critic.values.shape(), {input}, copy, [=](const Backward& back) {
    return slopes * reshape(back.gradient, {back.gradient.size(), 1});
  });
}

}  // namespace

TwinCritics::TwinCritics(const Policy& policy, Parts first, Parts second)
    : critics{One(std::move(first)), One(std::move(second))}, encoder_(policy.encoder) {
  require_nothing_shared(*critics[0].network, *critics[1].network, "other critic");
}

Var TwinCritics::joined(Var observations, Var actions) const {
  return concat({reshape(encoder_(observations), {actions.shape()[0], -1}), actions}, 1);
}

Var TwinCritics::first(Var observations, Var actions) {
  const Var input = joined(observations, actions);
  find_values_and_slopes(critics[0], input.shape(), input.values());
  return as_op(critics[0], input);
}

Var TwinCritics::lower(Var observations, Var actions) {
  const Var input = joined(observations, actions);
  const std::span<const Real> rows = input.values();
  parallel_for(2, [&](int i) { find_values_and_slopes(critics[i], input.shape(), rows); });
  const Var of_first = as_op(critics[0], input);
  return minimum(of_first, as_op(critics[1], input));
}

Var TwinCritics::lower_target(Var observations, Var actions) {
  const Var input = joined(observations, actions);
  const std::span<const Real> rows = input.values();
  parallel_for(2, [&](int i) {
    One& critic = critics[i];
    critic.tape.reset();
    critic.values = action_values(critic.target, critic.tape.constant(input.shape(), rows));
  });
  const auto here = [&](Var values) {
    return input.tape().constant(values.shape(), values.values());
  };
  return minimum(here(critics[0].values), here(critics[1].values));
}

void TwinCritics::fit(Var observations, Var actions, Var targets, Metrics& metrics, double tau) {
  const Var input = joined(observations, actions);
  const std::span<const Real> rows = input.values(), wanted = targets.values();
  std::array<double, 2> losses{};
  parallel_for(2, [&](int i) {
    One& critic = critics[i];
    critic.tape.reset();
    const Var values = action_values(*critic.network, critic.tape.constant(input.shape(), rows));
    const Var loss = mse_loss(values, critic.tape.constant(targets.shape(), wanted));
    losses[i] = loss.item();
    critic.optimizer->step(critic.tape.backward(loss), max_gradient_norm);
    if (tau > 0) critic.target.follow(tau);
  });
  metrics.add("value_loss", (losses[0] + losses[1]) / 2);
}

void TwinCritics::update_targets(double tau) {
  parallel_for(2, [&](int i) { critics[i].target.follow(tau); });
}

}  // namespace tapewalk
