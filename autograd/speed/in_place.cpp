// A running total's memory has a version counter of its own, in the arena. The counter's index is
// the node whose gradient it is: x + y hands one gradient to both, and neither may add to that.

#include "autograd/speed/in_place.hpp"

#include <algorithm>

#include "autograd/backward.hpp"

namespace tapewalk {

Var running_total(const Backward& back) {
  Tape& tape = back.result.tape();
  const Var input = tape.node(back.result).inputs[back.input];
  const std::optional<Var> total = back.so_far->find(input);
  back.so_far->set(input, std::nullopt);
  if (total) {
    const Version::Counter& counter = *tape.node(*total).source.counter;
    if (counter.tape == &tape && counter.index == input.id()) return *total;
  }

  const std::span<Real> values = tape.scratch(input.size());
  const auto* counter = new (tape.scratch<Version::Counter>(1).data())
      Version::Counter{.tape = &tape, .index = input.id()};
  Node node{"zeros", &input.shape(), values.data()};
  node.source = {counter, counter->count};
  if (total) {
    std::ranges::copy(total->values(), values.begin());
    node.op = "copy";
    node.inputs = {&*total, 1};
    node.rule = tape.keep_rule([](const Backward& each) { return each.gradient; });
  } else {
    std::ranges::fill(values, 0);
  }
  return tape.append(node);
}

Version::Stamp take_over(Var total) {
  auto* counter = const_cast<Version::Counter*>(total.tape().node(total).source.counter);
  require(counter->tape != nullptr, "record_in_place can add only to what running_total gave");
  return {counter, ++counter->count};
}

}  // namespace tapewalk
