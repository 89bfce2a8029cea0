#include "exercises/checks.hpp"

#include <cmath>

namespace tapewalk::exercises {
namespace {

bool near(double a, double b) { return std::abs(a - b) <= 1e-4 * std::max(1.0, std::abs(b)); }

bool near(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() &&
         std::ranges::equal(a, b, [](Real x, Real y) { return near(x, y); });
}

}  // namespace

void gap() { fail("the gap is not filled in yet. Replace the call to gap() with your answer"); }

int grade(const std::function<void()>& check) {
  try {
    check();
  } catch (const Error& error) {
    fmt::print("Not yet: {}.\n", error.what());
    return 1;
  }
  fmt::print("Right.\n");
  return 0;
}

void check_chain_rule(Slopes (*answer)(double, double)) {
  for (const Real at : {0.5, -1.5}) {
    Tape tape;
    const Var x = tape.variable(at);
    const Var y = tape.variable(2);
    const Gradients truth = tape.backward(x * sin(x * y));
    const Slopes yours = answer(at, 2);
    require(near(yours.y, truth[y].item()),
            "at x = {}, y = 2, dL/dy is {}, not {:.6g}. Follow y through p and s", at, truth[y],
            yours.y);
    require(
        near(yours.x, truth[x].item()),
        "at x = {}, y = 2, dL/dx is {}, not {:.6g}. x is used twice, so two contributions add up",
        at, truth[x], yours.x);
  }
}

void check_rule(Var (*answer)(Var, const Backward&)) {
  const auto reciprocal = [answer](Var x) {
    const auto forward = [&](std::span<Real> y) {
      std::ranges::transform(x.values(), y.begin(), [](Real v) { return 1 / v; });
    };
    return record("reciprocal", x.shape(), {x}, forward,
                  [=](const Backward& back) { return answer(x, back); });
  };
  Tape tape;
  const Var x = tape.variable(2);
  const Var slope = tape.backward(reciprocal(x))[x];
  require(near(slope.item(), -0.25), "the slope of 1/x at 2 is -0.25, not {}", slope);
  const Var scaled = tape.backward(3 * reciprocal(x))[x];
  require(near(scaled.item(), -0.75),
          "the slope of 3 (1/x) at 2 is -0.75, not {}. Multiply by back.gradient: that is the "
          "chain rule",
          scaled);
  const Verdict verdict = check_gradients([&](const auto& v) { return reciprocal(v[0]); },
                                          {Tensor::vector({0.7, -2})}, 2);
  require(bool(verdict), "{}. Write the rule with ops, so that it can be differentiated too",
          verdict.problem);
}

void check_log_softmax(Var (*answer)(Var)) {
  Tape tape;
  const Var small = tape.constant(Tensor({2, 3}, {1, 2, 3, 0, 0, 5}));
  const Var yours = answer(small);
  require(near(yours.tensor(), log_softmax(small).tensor()),
          "it should be\n{}\nbut it is\n{}\nEach row needs a sum of its own", log_softmax(small),
          yours);
  const Var large = tape.constant(Tensor({2, 2}, {1000, 1001, -1000, -1001}));
  require(near(answer(large).tensor(), log_softmax(large).tensor()),
          "logits near 1000 or -1000 give\n{}\nbecause e^x overflows or vanishes. Subtract each "
          "row's largest logit first",
          answer(large));
  const Var apart = tape.constant(Tensor({2, 2}, {0, -200, -2000, 0}));
  require(near(answer(apart).tensor(), log_softmax(apart).tensor()),
          "logits [0, -200] and [-2000, 0] give\n{}\nbecause a probability rounds to 0 before its "
          "logarithm is taken. Write log(a / b) as log a - log b, and log e^x as x",
          answer(apart));
}

void check_layer(std::unique_ptr<Module> (*answer)(int)) {
  const std::unique_ptr<Module> layer = answer(2);
  const Tensor input({2, 2}, {-4, 1, 2, -8});
  Tape tape;
  const Var output = (*layer)(tape.constant(input));
  require(near(output.tensor(), Tensor({2, 2}, {-1, 1, 2, -2})),
          "with slopes of 0.25,\n{}\nshould keep its positive entries and quarter the others, but "
          "became\n{}",
          input, output);
  const Verdict verdict = check_module(*layer, input);
  require(bool(verdict), "{}", verdict.problem);
  require(layer->parameters().size() == 1,
          "the slopes must be a Parameter that visit() names, so that they are learned");
  layer->parameters()[0].parameter->edit() = Tensor::vector({2, 3});
  const Var steep = (*layer)(tape.constant(input));
  require(
      near(steep.tensor(), Tensor({2, 2}, {-8, 1, 2, -24})),
      "with slopes of 2 and 3,\n{}\nbecame\n{}\nChoose by the sign of x, not by which is larger",
      input, steep);
}

void check_reward_to_go(Tensor (*answer)(const Tensor&, double)) {
  const Tensor plain = answer(Tensor::vector({5, 0, -2}), 1);
  require(near(plain, Tensor::vector({3, -2, -2})),
          "[5, 0, -2] should give [3, -2, -2], not {}. Sum from each step to the end", plain);
  const Tensor discounted = answer(Tensor::vector({0, 0, 1}), 0.5);
  require(near(discounted, Tensor::vector({0.25, 0.5, 1})),
          "[0, 0, 1] with gamma 0.5 should give [0.25, 0.5, 1], not {}. Discount by the distance "
          "from step t, not from the start",
          discounted);
}

void check_policy_loss(Var (*answer)(Var, Var, Var)) {
  Tape tape;
  const Var logits = tape.variable(Tensor::zeros({2, 2}));
  const Var loss =
      answer(logits, tape.constant(Tensor::vector({1, 0})), tape.constant(Tensor::vector({4, 2})));
  const Tensor gradient = tape.backward(loss)[logits].tensor();
  require(gradient[1] <= 0,
          "a step against this gradient makes a rewarded action less likely. Optimizers minimize, "
          "so negate the gain");
  require(near(gradient, Tensor({2, 2}, {2, -2, -1, 1})),
          "the logits' gradient should be [[2, -2], [-1, 1]], but it is\n{}\nWeigh each "
          "log-probability by its own return, and sum",
          gradient);
}

void check_baseline(Tensor (*answer)(const Batch&)) {
  const auto weights = [answer](Batch batch) {
    compute_returns(batch, Returns::to_go, 1);
    return answer(batch);
  };
  const Tabular problem = bandit();
  const Measurement yours = check_estimator(problem, {"your answer", weights}, 100'000);
  require(!yours.is_biased,
          "its mean is {:.3g} away from the true gradient. A baseline must not use the step's own "
          "episode",
          yours.distance);
  const double plain =
      check_estimator(problem, reinforce_estimator(Returns::to_go, Baseline::none), 100'000)
          .variance;
  require(yours.variance < plain / 2,
          "it is unbiased, but its variance is {:.3g} against {:.3g} with no baseline. Subtract a "
          "typical return",
          yours.variance, plain);
}

void check_target(double (*answer)(double, double, Ending, double)) {
  const auto expect = [&](Ending ending, double right, const char* why) {
    const double yours = answer(1, 10, ending, 0.5);
    require(near(yours, right),
            "with reward 1, V(s') = 10 and gamma 0.5 the target is {}, not {}, {}", right, yours,
            why);
  };
  expect(Ending::none, 6, "while the episode goes on");
  expect(Ending::terminated, 1, "after a termination: no reward can follow");
  expect(Ending::truncated, 6, "after a time limit: the rewards would have gone on");
  expect(Ending::paused, 6, "where the batch ends: the episode goes on in the next");
}

void check_clip(Var (*answer)(Var, Var, Real)) {
  const auto expect = [&](Real at, Real advantage, Real right, const char* why) {
    Tape tape;
    const Var ratio = tape.variable(Tensor::vector({at}));
    const Real slope =
        tape.backward(answer(ratio, tape.constant(Tensor::vector({advantage})), 0.2))[ratio].item();
    require(near(slope, right),
            "at ratio {} and advantage {}, the gain's slope should be {}, not {}: {}", at,
            advantage, right, slope, why);
  };
  expect(1.1, 2, 2, "inside the clip it is the plain policy gradient");
  expect(1.5, 2, 0, "a good action is already likely enough");
  expect(0.5, -2, 0, "a bad action is already unlikely enough");
  expect(1.5, -2, -2,
         "the policy moved the wrong way, and must be pulled back. Take the minimum with the "
         "unclipped gain");
  expect(0.5, 2, 2, "the policy moved the wrong way, and must be pulled back");
}

}  // namespace tapewalk::exercises
