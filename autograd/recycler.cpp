#include "autograd/recycler.hpp"

#include <algorithm>

#include "autograd/backward.hpp"

namespace tapewalk {
namespace {

// A forward pass with fewer numbers than this leaves room in the cache for its backward pass.
constexpr std::size_t least_to_recycle = 65536;

// Gives a variable another value until the end of the block, however that is left.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = old_; }

 private:
  T& variable_;
  T old_;
};

Gradients sweep_to_the_end(Var result, WantedNodes wanted) {
  Sweep sweep(result, wanted);
  while (sweep.step()) {
  }
  return sweep.gradients();
}

}  // namespace

// The spare that was given up last is the likeliest to be in the cache.
std::span<Real> Recycler::make_room(int size) {
  elements_ += size;
  const auto oldest = spares_.rbegin() + std::min<std::ptrdiff_t>(std::ssize(spares_), 32);
  const auto spare = std::find_if(spares_.rbegin(), oldest,
                                  [=](std::span<Real> each) { return std::ssize(each) == size; });
  if (spare == oldest) return tape_.scratch(size);
  const std::span<Real> room = *spare;
  spares_.erase(std::next(spare).base());
  return room;
}

// A pass inside a rule is part of that rule's work, and is recycled with it.
Gradients Recycler::backward(Var result, WantedNodes wanted) {
  tape_.node(result);  // Refuses a result from another tape.
  if (is_busy_ || elements_ < least_to_recycle) return sweep_to_the_end(result, wanted);

  const Override busy(is_busy_, true);
  const int begin = tape_.size();
  Sweep sweep(result, wanted);
  passes_.push_back({result, wanted, begin, begin});
  memories_.clear();
  held_.assign(sweep.gradients().entries_.size(), -1);
  const auto mark_recycled = [&] {
    passes_.back().end = tape_.size();
    for (int id = begin; id < begin + std::ssize(memories_); ++id) {
      const int owner = memory(id).owner;
      if (owner >= 0 && memory(owner).holders == 0) {
        tape_.nodes_[id].storage = NodeStorage::recycled;
      }
    }
  };
  try {
    while (sweep.step()) after_step(sweep);
  } catch (...) {
    mark_recycled();
    throw;
  }
  mark_recycled();
  return sweep.gradients();
}

// The inputs hold their gradients from now on. The step's own node lets go of its gradient, unless
// that was asked for, and so does the step of all that it made.
void Recycler::after_step(const Sweep& sweep) {
  const int begin = passes_.back().begin;
  const int made = begin + static_cast<int>(memories_.size());
  for (int id = made; id < tape_.size(); ++id) {
    const Node& node = tape_.nodes_[id];
    const int first = node.inputs.empty() ? -1 : node.inputs[0];
    const bool borrows = node.storage == NodeStorage::view ||
                         (first >= 0 && tape_.nodes_[first].storage == NodeStorage::overwritten);
    const bool is_large =
        node.shape->size() >= least_size && node.storage != NodeStorage::parameter;
    const int lender = borrows && first >= begin ? memory(first).owner : -1;
    memories_.push_back({borrows ? lender : (is_large ? id : -1)});
    hold(id);
  }

  const Gradients& gradients = sweep.gradients();
  for (const int input : tape_.nodes_[sweep.at()].inputs) {
    if (!gradients.is_wanted(input)) continue;
    let_go(std::exchange(held_[input - gradients.first_], hold(gradients.entry(input))));
  }
  const WantedNodes& wanted = passes_.back().wanted;
  const int own = held_[sweep.at() - gradients.first_];
  if (own >= 0 && (!wanted || std::ranges::count(*wanted, sweep.at()) == 0)) let_go(own);
  for (int id = made; id < tape_.size(); ++id) let_go(memory(id).owner);
}

int Recycler::hold(int id) {
  const int owner = id >= passes_.back().begin ? memory(id).owner : -1;
  if (owner >= 0) ++memory(owner).holders;
  return owner;
}

void Recycler::let_go(int owner) {
  if (owner < 0 || --memory(owner).holders > 0) return;
  const Node& node = tape_.nodes_[owner];
  spares_.emplace_back(const_cast<Real*>(node.values), node.shape->size());
}

// The same sweep records the same nodes, so it is wound back to write them in the same places.
void Recycler::recompute(int id) {
  const Pass pass = *std::find_if(passes_.rbegin(), passes_.rend(),
                                  [=](const Pass& each) { return each.begin <= id; });
  const Override busy(is_busy_, true);
  const Override keeps_rules(tape_.is_forward_only_, false);
  const Override size(tape_.size_, pass.begin);
  const Override capacity(tape_.capacity_, pass.end);
  with_context(
      "an inner gradient is worked out again when it is read, unless backward(loss, {x}) named it",
      [&] { sweep_to_the_end(pass.result, pass.wanted); });
  require(tape_.size() == pass.end, "{}", not_repeatable);
}

}  // namespace tapewalk
