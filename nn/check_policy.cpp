// check_policy_network.

#include <algorithm>

#include "autograd/backward.hpp"
#include "autograd/row_flow.hpp"
#include "nn/memory.hpp"
#include "nn/recurrent.hpp"
#include "nn/trial.hpp"

namespace tapewalk {
namespace {

constexpr int trial_rows = 7;

constexpr const char* mixes_rows =
    "a row depends on other rows of the batch. The first axis holds unrelated steps, and other "
    "ones in acting than in learning. Work along the later axes: LayerNorm normalizes each row by "
    "itself, and an LSTMCell or --frames gives a policy the steps before";
constexpr const char* is_random =
    "it is random, or keeps something from call to call. But a step must get the same probability "
    "and value when it is learned from as when it was taken. Take that out: a policy explores by "
    "sampling its actions, and a Cell carries a state from step to step";

[[noreturn]] void refuse_at(const ModuleTrial& trial, int node, const char* problem) {
  trial.watch([&](Var x, auto op) { require(x.id() != node, "at the op {}, {}", op, problem); });
  fail("{}", problem);
}

// The trial on rows that are all this row of another's input.
ModuleTrial repeating(const ModuleTrial& from, int row, int rows) {
  Tensor input = Tensor::zeros(from.inputs[0].shape().with(0, rows));
  for (int i = 0; i < rows; ++i) std::ranges::copy(from.inputs[0].row(row), input.row(i).begin());
  return {from.module, from.call, {input}};
}

// As it will be called: on any number of rows, and with no gradients when it acts.
void require_can_act(const ModuleTrial& trial) {
  std::vector<Tensor> before;
  for (const Module::Entry& entry : trial.module.state()) before.push_back(entry.value());
  for (const int rows : {1, trial_rows}) {
    Tape tape;
    tape.forward_only();
    with_context(fmt::format("it must act on any number of rows, but on {}", rows),
                 [&] { return repeating(trial, 0, rows).run(tape); });
  }
  for (int i = 0; const Module::Entry& entry : trial.module.state()) {
    require(are_alike(entry.value(), before[i++]),
            "forward() changes {} in evaluation mode, where several threads run it at once. Keep "
            "it fixed. For running statistics there is --normalize-observations",
            entry.name);
  }
}

// A difference that was found may come from a generator of the module's own.
void require_not_random(const ModuleTrial& trial) {
  const Tensor first = trial.output();
  for (int i = 0; i < 200; ++i) require(trial.output() == first, "{}", is_random);
}

[[noreturn]] void refuse_mixing(const ModuleTrial& trial, int node) {
  require_not_random(trial);
  refuse_at(trial, node, mixes_rows);
}

// The inner layers are tried first, so that the one at fault is named and not one around it.
void require_one_mode(const ModuleTrial& trial) {
  Tape evaluating, training;
  const auto differs = [&](Module& layer) {
    evaluating.reset();
    const Var expected = trial.run(evaluating);  // Anew, since training mode may change buffers.
    layer.train();
    training.reset();
    const Var output = trial.run(training);
    layer.eval();
    return !have_same_ops(evaluating, training) || !are_alike(output.values(), expected.values());
  };
  if (!differs(trial.module)) return;
  const std::vector<NamedModule> layers = trial.module.modules();
  const auto found = std::find_if(layers.rbegin(), layers.rend(),
                                  [&](const NamedModule& each) { return differs(*each.module); });
  require_not_random(trial);
  require(found != layers.rend(), "{}", is_random);
  fail(
      "in {}{}: it acts only in training mode, and a policy or a critic always runs in evaluation "
      "mode, so it would do nothing. Take it out. LayerNorm works in both modes",
      found->name.empty() ? "" : "layer " + found->name + ", ", class_name(*found->module));
}

// The ops themselves tell, as long as the rows stay on the first axis.
void require_no_op_across_rows(const ModuleTrial& trial) {
  Tape tape;
  RowFlow flow;
  const auto [kind, origin] =
      flow.find(flow.follow(tape, trial_rows, [&] { return trial.run(tape); }));
  if (kind == RowFlow::Kind::mixed || kind == RowFlow::Kind::mean) {
    refuse_at(trial, origin, mixes_rows);
  }
}

// For each node up to the output, whether the output was computed from it.
std::vector<bool> nodes_used_by(Var output) {
  const Tape& tape = output.tape();
  std::vector<bool> is_used(output.id() + 1);
  is_used.back() = true;
  for (int id = output.id(); id >= 0; --id) {
    if (!is_used[id]) continue;
    for (const Var input : tape.node(tape.var(id)).inputs) is_used[input.id()] = true;
  }
  return is_used;
}

// For other ops, each row in turn is replaced. No number on the way to the output may change with
// two of them. So a mixing shows where it happens, before a comparison or a ReLU can hide it. What
// is worked out in C++ shows only in the output: the result is whether its other rows stayed the
// same.
bool keeps_rows_apart(const ModuleTrial& base, std::span<const Real> other_row) {
  Tape before, after;
  const std::vector<bool> is_used = nodes_used_by(base.run(before));
  const Tensor expected = base.output();
  std::vector<std::vector<bool>> has_changed(is_used.size());
  bool others_stay = true;
  for (int row = 0; row < trial_rows; ++row) {
    ModuleTrial changed = base;
    std::ranges::copy(other_row, changed.inputs[0].row(row).begin());
    after.reset();
    const Tensor output = changed.run(after).tensor();
    for (int i = 0; i < trial_rows; ++i) {
      others_stay &= i == row || are_alike(expected.row(i), output.row(i), 1e-5);
    }
    if (!have_same_ops(before, after)) continue;
    for (int id = 0; id < std::ssize(is_used); ++id) {
      const std::span<const Real> a = before.var(id).values(), b = after.var(id).values();
      has_changed[id].resize(a.size());
      for (std::size_t i = 0; is_used[id] && i < a.size(); ++i) {
        if (a[i] == b[i] || are_alike(a.subspan(i, 1), b.subspan(i, 1), 1e-6)) continue;
        if (has_changed[id][i]) refuse_mixing(base, id);
        has_changed[id][i] = true;
      }
    }
  }
  return others_stay;
}

// Nor may a row's place or the size of the batch matter. The kernels round by both.
bool gives_rows_as_alone(const ModuleTrial& base) {
  const Tensor alone = repeating(base, 0, 1).output(), together = base.output();
  require(together.shape().rank() > 0 && together.shape()[0] == trial_rows,
          "it must give a row for each row, but turns {} into {}", base.inputs[0].shape(),
          together.shape());
  bool is_alike = true;
  for (int i = 0; i < trial_rows; ++i) is_alike &= are_alike(alone, together.row(i), 1e-3);
  return is_alike;
}

// After a single step from zeros, no gradient at all reaches the weights that read the state.
void require_sequences_are_long(const ModuleTrial& trial) {
  Tape tape;
  const Gradients gradients = tape.backward(sum(sin(trial.run(tape))));
  const auto is_reached = [&](const Parameter& weight) {
    const std::optional<Var> gradient = gradients.find(weight);
    return gradient && max(abs(*gradient)).item() > 0;
  };
  for (const auto& [name, layer] : trial.module.modules()) {
    const auto* recurrent = dynamic_cast<const Recurrent*>(layer);
    require(recurrent == nullptr || is_reached(recurrent->weight_hh) ||
                recurrent->weight_hh.is_frozen() || !is_reached(recurrent->bias_ih),
            "its {} gets one step, from a state of zeros each time, and so remembers nothing. Use "
            "an LSTMCell, whose state is carried along",
            class_name(*layer));
  }
}

}  // namespace

Verdict check_policy_network(Module& network, const Tensor& sample_rows) {
  TwoSteps unrolled(network);
  Module& module = state_size(network) > 0 ? unrolled : network;
  require(sample_rows.shape().rank() > 0 && sample_rows.shape()[0] > 0,
          "check_policy_network needs at least one row, not {}", sample_rows.shape());
  const ModuleTrial sample{
      module, [&](const std::vector<Var>& x) { return module(x[0]); }, {sample_rows}};
  return sample.judge([&] {
    const ModuleTrial base = repeating(sample, 0, trial_rows);
    module.eval();
    require_can_act(sample);
    sample.watch(
        [](Var /*x*/, auto op) { require(op != "draw", "at the op draw, {}", is_random); });
    sample.require_all_visited();
    require_one_mode(base);
    require_no_op_across_rows(base);
    require_sequences_are_long(sample);
    repeating(sample, 0, 1).require_claim_holds();
    std::vector<ModuleTrial> others = repeating(sample, 0, 1).variations();
    for (int row = 1; row < std::min(sample_rows.shape()[0], 4); ++row) {
      others.push_back(repeating(sample, row, 1));
    }
    bool is_apart = gives_rows_as_alone(base);
    for (const ModuleTrial& other : others) is_apart &= keeps_rows_apart(base, other.inputs[0]);
    if (!is_apart) refuse_mixing(base, -1);
  });
}

}  // namespace tapewalk
