#include "nn/check.hpp"

#include <algorithm>

#include "autograd/check.hpp"
#include "nn/weights.hpp"

namespace tapewalk {
namespace {

Tensor output_of(const Module& module, const Tensor& input) {
  Tape tape;
  tape.trap_non_finite();
  return module(tape.constant(input)).tensor();
}

void require_all_visited(Module& module, const Tensor& input) {
  Tape tape;
  tape.trap_non_finite();
  module(tape.constant(input));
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

void require_right_gradients(Module& module, const Tensor& input) {
  if (output_of(module, input) != output_of(module, input)) {
    require(module.is_training(), "in evaluation mode, one input gave two different outputs");
    return;
  }
  Parameter x(input);
  std::vector<NamedParameter> parameters = module.parameters();
  parameters.insert(parameters.begin(), {"the input", &x});
  const Verdict verdict =
      check_gradients([&](Tape& tape) { return module(tape.parameter(x)); }, parameters);
  require(bool(verdict), "{}", verdict.problem);
}

void require_round_trip(Module& module, const Tensor& input) {
  const Tensor before = output_of(module, input);
  const std::string bytes = state_dict(module).serialize();
  for (const Module::Entry& entry : module.state()) std::ranges::fill(entry.edit(), 0);
  load_state_dict(module, TensorFile::parse(bytes));
  require(output_of(module, input) == before, "the output changed after saving and loading");
}

}  // namespace

Verdict check_module(Module& module, const Tensor& input) {
  const bool was_training = module.is_training();
  std::vector<std::pair<Module::Entry, Tensor>> originals;
  for (const Module::Entry& entry : module.state()) originals.emplace_back(entry, entry.value());

  Verdict verdict;
  try {
    for (const bool training : {true, false}) {
      module.train(training);
      require_all_visited(module, input);
      require_right_gradients(module, input);
    }
    require_round_trip(module, input);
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
    require_all_visited(module, input);
  } catch (const Error& error) {
    verdict.problem = error.what();
  }
  module.train(was_training);
  return verdict;
}

}  // namespace tapewalk
