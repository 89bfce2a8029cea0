#include "autograd/check.hpp"

#include <algorithm>
#include <cmath>

#include "autograd/backward.hpp"
#include "autograd/inspect.hpp"
#include "autograd/ops/ops.hpp"

namespace tapewalk {
namespace {

constexpr double epsilon = std::numeric_limits<Real>::epsilon();
constexpr double tolerance = sizeof(Real) == 4 ? 2e-3 : 1e-7;

// Random weights turn a result of any shape into one number that depends on all its elements.
Tensor weights_for(const Shape& shape) {
  Random random(1);
  Tensor weights = Tensor::uniform(shape, 0.5, 1.5, random);
  for (Real& weight : weights) weight *= random.below(2) == 0 ? 1 : -1;
  return weights;
}

struct Slope {
  double value = NAN;
  double doubt = infinity;
};

// Measures the slope of weights . f along one element of a parameter.
class Prober {
 public:
  explicit Prober(const std::function<Var(Tape&)>& f)
      : f_(f), centre_(f(tape_).tensor()), weights_(weights_for(centre_.shape())) {}

  // A long step suffers from curvature and from kinks such as relu's, a short one from rounding.
  // So try several, stop at one that gives the expected slope, and else keep the least doubtful.
  Slope best_slope(Parameter& parameter, int i, double expected) {
    Slope best;
    double previous = NAN;
    const double scale = std::max<double>(1, std::abs(parameter.value()[i]));
    for (double step = 4 * std::cbrt(epsilon) * scale; step > 100 * epsilon * scale; step /= 3) {
      const Slope right = one_side(parameter, i, step);
      const Slope left = one_side(parameter, i, -step);
      const double value = (left.value + right.value) / 2;
      if (std::abs(value - expected) <= tolerance * std::abs(expected)) return {expected, 0};
      const double doubt = std::abs(right.value - left.value) + std::abs(value - previous) +
                           left.doubt + right.doubt;
      if (doubt < best.doubt) best = {value, doubt};
      previous = value;
    }
    return best;
  }

 private:
  // (f(x + step) - f(x)) / step, and how much of that rounding could account for.
  Slope one_side(Parameter& parameter, int i, double step) {
    const Real original = parameter.value()[i];
    const Real moved = parameter.edit()[i] = original + step;
    tape_.reset();
    Tensor result;
    try {
      result = f_(tape_).tensor();
    } catch (const Error&) {  // The step left f's domain, as any step from an index does.
    }
    parameter.edit()[i] = original;
    if (result.shape() != centre_.shape()) return {};

    // An element that stayed the same may still hide a change too small for it to show.
    double change = 0;
    double rounded = 0;
    double hidden = 1;
    for (int j = 0; j < result.size(); ++j) {
      const double size = std::max<double>(1, std::abs(centre_[j]));
      if (result[j] != centre_[j]) {
        change += weights_[j] * (double{result[j]} - centre_[j]);
        rounded = std::hypot(rounded, size);
      } else if (std::isfinite(size)) {
        hidden = std::max(hidden, size);
      }
    }
    const double magnitude = std::hypot(rounded, hidden);
    return {change / (double{moved} - original), 2 * epsilon * magnitude / std::abs(step)};
  }

  const std::function<Var(Tape&)>& f_;
  Tape tape_;
  Tensor centre_;
  Tensor weights_;
};

// A function whose result is f's gradient. The square makes the gradient that reaches f's rules
// depend on the inputs, so that their use of it is differentiated too.
VarFunction gradient_of(const VarFunction& f) {
  return [f](const std::vector<Var>& inputs) {
    const Var y = f(inputs);
    const Var weighted = (y + square(y) / 4) * y.tape().constant(weights_for(y.shape()));
    const Gradients gradients = y.tape().backward(sum(weighted));
    return concat(vars_of(inputs, [&](Var x) { return reshape(gradients[x], {x.size()}); }));
  };
}

}  // namespace

Verdict check_gradients(const std::function<Var(Tape&)>& f,
                        const std::vector<NamedParameter>& parameters) try {
  Tape tape;
  trap_all_but_masks(tape);
  const Var result = f(tape);
  const Gradients gradients = tape.backward(
      sum(where(result > -infinity, result, 0) * tape.constant(weights_for(result.shape()))));
  std::vector<Tensor> claims;
  claims.reserve(parameters.size());
  for (const auto& [name, parameter] : parameters) claims.push_back(gradients[*parameter].tensor());

  Prober prober(f);
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    if (parameters[p].parameter->is_frozen()) continue;
    for (int i = 0; i < claims[p].size(); ++i) {
      const double claim = claims[p][i];
      const Slope slope = prober.best_slope(*parameters[p].parameter, i, claim);
      if (std::abs(slope.value - claim) > slope.doubt + tolerance * std::abs(claim)) {
        return {
            fmt::format("{}, index {}: backward gives {:.6g}, but finite differences give {:.6g}",
                        parameters[p].name, claims[p].shape().index_of(i), claim, slope.value)};
      }
    }
  }
  return {};
} catch (const Error& error) {
  return {error.what()};
}

Verdict check_gradients(const VarFunction& f, const std::vector<Tensor>& inputs,
                        std::vector<NamedParameter> parameters) {
  std::vector<Parameter> held(inputs.begin(), inputs.end());
  for (int i = 0; i < std::ssize(held); ++i) {
    parameters.insert(parameters.begin() + i, {fmt::format("input {}", i), &held[i]});
  }
  const auto on_tape = [&](Tape& tape) {
    return f(vars_of(held, [&](const Parameter& input) { return tape.parameter(input); }));
  };
  return check_gradients(on_tape, parameters);
}

Verdict check_gradients(const VarFunction& f, const std::vector<Tensor>& inputs, int order) {
  require(!inputs.empty() && order >= 1, "check_gradients needs an input, and an order from 1 up");
  Verdict first = check_gradients(f, inputs, std::vector<NamedParameter>());
  if (!first || order == 1) return first;
  const Verdict next = check_gradients(gradient_of(f), inputs, order - 1);
  return {next ? "" : "in the gradient's own gradient, " + next.problem};
}

}  // namespace tapewalk
