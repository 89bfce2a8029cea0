#include "nn/check.hpp"

#include <algorithm>

#include "nn/weights.hpp"

namespace tapewalk {
namespace {

// A way to call a module, and sample inputs for it.
struct Trial {
  VarFunction call;
  std::vector<Tensor> inputs;

  Var run(Tape& tape) const {
    tape.trap_non_finite(TrapMode::but_masks);
    std::vector<Var> constants;
    for (const Tensor& input : inputs) constants.push_back(tape.constant(input));
    return call(constants);
  }
};

VarFunction forward_of(const Module& module) {
  return [&module](const std::vector<Var>& inputs) { return module(inputs[0]); };
}

Tensor output_of(const Trial& trial) {
  Tape tape;
  return trial.run(tape).tensor();
}

void require_all_visited(Module& module, const Trial& trial) {
  Tape tape;
  const std::span<const Real> output = trial.run(tape).values();
  require(std::ranges::count(output, infinity) == 0, "the output has +infinity in it");
  const std::vector<NamedParameter> listed = module.parameters();
  for (const int id : tape.parameters()) {
    const Node& used = tape.node(tape.var(id));
    const auto owns = [&](const NamedParameter& p) {
      return p.parameter->epoch().issued(used.source);
    };
    require(std::ranges::any_of(listed, owns),
            "forward() uses a parameter of shape {} that visit() does not name, so it would be "
            "neither trained nor saved",
            *used.shape);
  }
}

void require_right_gradients(Module& module, const Trial& trial) {
  if (output_of(trial) != output_of(trial)) {
    require(module.is_training(), "in evaluation mode, one input gave two different outputs");
    return;
  }
  std::vector<Parameter> inputs(trial.inputs.begin(), trial.inputs.end());
  std::vector<NamedParameter> parameters = module.parameters();
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const std::string name = inputs.size() == 1 ? "the input" : fmt::format("input {}", i);
    parameters.insert(parameters.begin() + i, {name, &inputs[i]});
  }
  const auto on_tape = [&](Tape& tape) {
    std::vector<Var> vars;
    vars.reserve(inputs.size());
    for (const Parameter& input : inputs) vars.push_back(tape.parameter(input));
    return trial.call(vars);
  };
  const Verdict verdict = check_gradients(on_tape, parameters);
  require(bool(verdict), "{}", verdict.problem);
}

void require_round_trip(Module& module, const Trial& trial) {
  const Tensor before = output_of(trial);
  const std::string bytes = state_dict(module).serialize();
  for (const Module::Entry& entry : module.state()) std::ranges::fill(entry.edit(), 0);
  load_state_dict(module, TensorFile::parse(bytes));
  require(output_of(trial) == before, "the output changed after saving and loading");
}

}  // namespace

Verdict check_module(Module& module, const Tensor& input) {
  return check_module(module, forward_of(module), {input});
}

Verdict check_module(Module& module, const VarFunction& call, const std::vector<Tensor>& inputs) {
  const bool was_training = module.is_training();
  std::vector<std::pair<Module::Entry, Tensor>> originals;
  for (const Module::Entry& entry : module.state()) originals.emplace_back(entry, entry.value());

  Verdict verdict;
  try {
    for (const bool training : {true, false}) {
      module.train(training);
      require_all_visited(module, {call, inputs});
      require_right_gradients(module, {call, inputs});
    }
    require_round_trip(module, {call, inputs});
  } catch (const Error& error) {
    verdict.problem = error.what();
  }
  for (const auto& [entry, value] : originals) entry.edit() = value;
  module.train(was_training);
  return verdict;
}

Verdict check_forward(Module& module, const Tensor& input) {
  const bool was_training = module.is_training();
  Verdict verdict;
  try {
    module.eval();
    require_all_visited(module, {forward_of(module), {input}});
  } catch (const Error& error) {
    verdict.problem = error.what();
  }
  module.train(was_training);
  return verdict;
}

}  // namespace tapewalk
