#include "nn/check.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "autograd/inspect.hpp"
#include "autograd/speed/trace.hpp"
#include "nn/memory.hpp"
#include "nn/noise.hpp"
#include "nn/trial.hpp"
#include "nn/weights.hpp"

namespace tapewalk {
namespace {

void require_right_gradients(const ModuleTrial& trial) {
  if (trial.output() != trial.output()) {
    require(trial.module.is_training(), "in evaluation mode, one input gave two different outputs");
    return;
  }
  const Verdict verdict = check_gradients(trial.call, trial.inputs, trial.module.parameters());
  require(bool(verdict), "{}", verdict.problem);
}

void require_round_trip(const ModuleTrial& trial) {
  const std::string bytes = state_dict(trial.module).serialize();
  const Tensor before = trial.output();
  for (const Module::Entry& entry : trial.module.state()) std::ranges::fill(entry.edit(), 0);
  load_state_dict(trial.module, TensorFile::parse(bytes));
  require(trial.output() == before, "the output changed after saving and loading");
}

}  // namespace

bool are_alike(std::span<const Real> a, std::span<const Real> b, double tolerance) {
  double largest = 0;
  for (const Real x : a) largest = std::max<double>(largest, std::isfinite(x) ? std::abs(x) : 0);
  return std::ranges::equal(a, b, [&](Real x, Real y) {
    return x == y || (std::isnan(x) && std::isnan(y)) ||
           std::abs(x - y) <= tolerance * (1 + largest);
  });
}

bool have_same_ops(const Tape& one, const Tape& other) {
  bool is_same = one.size() == other.size();
  for (int id = 0; is_same && id < one.size(); ++id) {
    const Node &a = one.node(one.var(id)), &b = other.node(other.var(id));
    is_same = std::string_view(a.op) == b.op && *a.shape == *b.shape &&
              std::ranges::equal(a.inputs, b.inputs, {}, &Var::id, &Var::id);
  }
  return is_same;
}

Verdict ModuleTrial::judge(const std::function<void()>& checks) const {
  std::vector<std::function<void()>> undo;
  for (const Module::Entry& entry : module.state()) {
    undo.emplace_back([entry, value = entry.value()] { entry.edit() = value; });
  }
  for (const NamedModule& each : module.modules()) {
    undo.emplace_back([each, mode = each.module->is_training()] { each.module->train(mode); });
  }
  for (const auto& each : noises_of(module)) {
    undo.emplace_back([noise = each.second, draws = each.second->draws] { noise->draws = draws; });
  }
  Verdict verdict;
  try {
    checks();
  } catch (const Error& error) {
    verdict.problem = error.what();
  }
  for (const auto& step : undo) step();
  return verdict;
}

// The input is an op "rows", from which RowFlow starts.
Var ModuleTrial::run(Tape& tape) const {
  return call(vars_of(inputs, [&](const Tensor& input) {
    const auto copy = [&](std::span<Real> y) { std::ranges::copy(input, y.begin()); };
    return tape.record("rows", input.shape(), {}, copy, no_gradient);
  }));
}

void ModuleTrial::watch(const std::function<void(Var x, std::string_view op)>& see) const {
  Tape tape;
  tape.on_record = [&](Var x) { see(x, tape.node(x).op); };
  run(tape);
}

Tensor ModuleTrial::output() const {
  Tape tape;
  trap_all_but_masks(tape);
  return run(tape).tensor();
}

std::vector<ModuleTrial> ModuleTrial::variations(double scale) const {
  Random random(0);
  const std::vector<std::function<Real()>> kinds{[&] { return scale * random.normal(); },
                                                 [&] { return scale * random.uniform(0.5, 2); },
                                                 [&] { return -scale * random.uniform(0.5, 2); },
                                                 [&] { return random.below(2); },
                                                 [] { return 1; },
                                                 [] { return 0; }};
  std::vector<ModuleTrial> accepted;
  for (const auto& number : kinds) {
    ModuleTrial other = *this;
    for (Tensor& input : other.inputs) std::ranges::generate(input, std::cref(number));
    try {
      other.output();
    } catch (const std::exception&) {
      continue;
    }
    accepted.push_back(other);
  }
  return accepted;
}

void ModuleTrial::require_all_visited() const {
  require(std::ranges::count(output(), infinity) == 0, "the output has +infinity in it");
  const std::vector<NamedParameter> listed = module.parameters();
  std::map<Noise*, std::uint64_t> draws_before;
  for (const auto& [name, noise] : noises_of(module)) draws_before[noise] = noise->draws;
  std::uint64_t unnamed_draws = 0;
  watch([&](Var x, std::string_view op) {
    const auto owns = [&](const NamedParameter& each) {
      return each.parameter->version().issued(x.tape().node(x).source);
    };
    require(op != "parameter" || std::ranges::any_of(listed, owns),
            "forward() uses a parameter of shape {} that visit() does not name, so it would be "
            "neither trained nor saved",
            x.shape());
    unnamed_draws += op == "draw";
  });
  for (const auto& [noise, before] : draws_before) unnamed_draws -= noise->draws - before;
  require(unnamed_draws == 0,
          "forward() draws from a Noise that visit() does not name, so it would not be saved. Add "
          "visitor.child(\"noise\", noise)");
}

// Large inputs may take a branch that others do not, and the same input one that is taken by
// chance.
void ModuleTrial::require_claim_holds() const {
  if (!is_repeatable(module)) return;
  const auto require_same = [](bool is_same, const char* what) {
    require(is_same,
            "it is declared repeatable, but {} from one call to another. Take declare_repeatable() "
            "out, or choose with ops such as where, and not in C++",
            what);
  };
  Tape first, tape;
  run(first);
  tape.on_record = [&](Var x) {
    const std::string_view op = tape.node(x).op;
    require_same(x.id() < first.size() && op == first.node(first.var(x.id())).op, "its ops change");
    require_same(op != "constant" || are_alike(x.values(), first.var(x.id()).values()),
                 "a constant changes");
  };
  for (const auto& others : {variations(), variations(1000), std::vector(64, *this)}) {
    for (const ModuleTrial& other : others) {
      tape.reset();
      other.run(tape);
      require_same(have_same_ops(first, tape), "its ops change");
    }
  }

  // A number that an op holds, such as an exponent, shows only in the result.
  Trace trace(true);
  std::vector<Tensor> held = inputs;
  const auto pass = [&](Tape& /*tape*/) {
    return call(vars_of(held, [&](const Tensor& input) { return trace.input(input); }));
  };
  trace(pass);
  for (const ModuleTrial& other : variations()) {
    std::ranges::copy(other.inputs, held.begin());
    require_same(are_alike(other.output(), trace(pass), 1e-3), "a number inside an op changes");
  }
}

Verdict check_module(Module& module, const Tensor& input) {
  TwoSteps unrolled(module);
  Module& tried = state_size(module) > 0 ? unrolled : module;
  return check_module(tried, [&](const std::vector<Var>& x) { return tried(x[0]); }, {input});
}

Verdict check_module(Module& module, const VarFunction& call, const std::vector<Tensor>& inputs) {
  const ModuleTrial trial{module, call, inputs};
  return trial.judge([&] {
    for (const bool training : {true, false}) {
      module.train(training);
      trial.require_all_visited();
      require_right_gradients(trial);
    }
    trial.require_claim_holds();
    require_round_trip(trial);
  });
}

}  // namespace tapewalk
