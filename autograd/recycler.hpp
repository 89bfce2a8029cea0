#pragma once

// Makes a large backward pass faster, and changes none of its numbers. The rest of the tape can be
// read without it.
//
// Most gradients are written by one rule, read by the next, and never looked at again. If each kept
// its own memory, every one would be written to memory that is not in the cache. So once the sweep
// is past a node, the memory of its gradient is used for the next result of that size. The nodes
// all stay on the tape. Should anyone read one that has lost its numbers, to see an inner gradient
// or to take a second derivative, that pass is run once more, and this time keeps everything.

#include <optional>
#include <span>
#include <vector>

#include "autograd/var.hpp"

namespace tapewalk {

class Gradients;
class Sweep;

// The nodes whose gradients a backward pass is asked for, or nothing for all.
using WantedNodes = std::optional<std::span<const int>>;

class Recycler {
 public:
  static constexpr int least_size = 1024;  // A smaller tensor is not worth the bookkeeping.
  static constexpr const char* not_repeatable =
      "a rule recorded other ops when it was run again. It must depend on nothing that changes";

  explicit Recycler(Tape& tape) : tape_(tape) {}

  std::span<Real> make_room(int size);
  Gradients backward(Var result, WantedNodes wanted);
  void recompute(int id);
  void reset() {
    spares_.clear();
    passes_.clear();
    elements_ = 0;
  }

 private:
  // A backward pass that has recycled, and the nodes that it recorded.
  struct Pass {
    Var result;
    WantedNodes wanted;
    int begin, end;
  };

  // The memory of a node that the present pass has recorded, and how many gradients are in it.
  struct Memory {
    int owner;  // The node that it was first made for, or -1 if it is not ours to recycle.
    int holders = 0;
  };

  void after_step(const Sweep& sweep);
  Memory& memory(int id) { return memories_[id - passes_.back().begin]; }
  int hold(int id);
  void let_go(int owner);

  Tape& tape_;
  std::size_t elements_ = 0;  // In the large tensors made since the last reset.
  std::vector<std::span<Real>> spares_;
  std::vector<Pass> passes_;
  bool is_busy_ = false;
  std::vector<Memory> memories_;
  std::vector<int> held_;  // For each node of the sweep, the owner of its gradient's memory.
};

}  // namespace tapewalk
