#pragma once

#include <cstdint>
#include <span>

#include "autograd/rule.hpp"

namespace tapewalk {

// Where a node's numbers are.
enum class NodeStorage : std::uint8_t {
  own,            // In memory of its own.
  parameter,      // In a Parameter, which the node reads in place.
  view,           // In its input's memory, as after a reshape.
  running_total,  // In memory that the backward pass may still add to.
  overwritten,    // Gone: a later running total has taken the memory over.
  recycled,       // Gone until someone asks for them; see recycler.hpp.
};

// One line of the tape: an op, what it read, what it computed, and how to differentiate it.
struct Node {
  const char* op;
  const Shape* shape;
  const Real* values;
  std::span<const int> inputs{};
  const Rule* rule = nullptr;
  [[no_unique_address]] Epoch::Stamp source{nullptr};  // Of a parameter: the state it was read in.
  bool needs_gradient = false;  // Whether it depends on a variable or a parameter.
  NodeStorage storage = NodeStorage::own;

  bool is_stale() const { return source.counter != nullptr && !source.is_current(); }
  bool is_readable() const { return storage < NodeStorage::overwritten && !is_stale(); }
};

}  // namespace tapewalk
