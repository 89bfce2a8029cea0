#pragma once

// What check_module and check_policy_network share.

#include "nn/check.hpp"

namespace tapewalk {

// A module, a way to call it, and sample inputs. Each require_ throws an Error if it finds a fault.
struct ModuleTrial {
  Module& module;
  VarFunction call;
  std::vector<Tensor> inputs;

  // Runs checks(), puts the module back as it was, and returns what they threw.
  Verdict judge(const std::function<void()>& checks) const;

  Var run(Tape& tape) const;
  Tensor output() const;

  // Shows each node as it is recorded. What see() throws gains the path of the layer that is
  // running.
  void watch(const std::function<void(Var x, std::string_view op)>& see) const;

  // The same with other numbers, for each of a few kinds that the module accepts. One whose input
  // is an index accepts few.
  std::vector<ModuleTrial> variations(double scale = 1) const;

  void require_all_visited() const;
  void require_claim_holds() const;
};

// Whether two results are the same, up to `tolerance` times the largest of their finite numbers.
bool are_alike(std::span<const Real> a, std::span<const Real> b, double tolerance = 0);

// Whether two tapes have the same ops, on the same nodes and with the same shapes.
bool have_same_ops(const Tape& one, const Tape& other);

}  // namespace tapewalk
