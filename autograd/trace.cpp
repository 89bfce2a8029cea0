#include "autograd/trace.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace tapewalk {

std::span<const Real> Trace::record(const std::function<Var(Tape&)>& pass) {
  const auto run = [&] {
    tape_.reset();
    steps_.clear();
    tape_.trace = has_failed_ ? nullptr : this;
    result_ = pass(tape_).place();
    return tape_.trace != nullptr && has_every_loop();
  };
  has_failed_ = has_failed_ || !run();
  if (!has_failed_ && !std::exchange(has_run_twice_, true)) {  // Noise would be frozen.
    const std::vector<Real> first(result_.begin(), result_.end());
    has_failed_ = !run() || !std::ranges::equal(first, result_);
  }
  if (has_failed_) run();  // With no trace, so that this pass rounds as all later ones will.
  is_complete_ = !has_failed_;
  return result_;
}

bool Trace::has_every_loop() const {
  std::size_t computed = 0;
  for (int id = 0; id < tape_.size(); ++id) {
    const Node& node = tape_.node(tape_.var(id));
    if (node.storage == NodeStorage::own && std::string_view(node.op) != "constant") ++computed;
  }
  return computed == steps_.size();
}

}  // namespace tapewalk
