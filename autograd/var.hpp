#pragma once

#include "autograd/epoch.hpp"
#include "autograd/tensor.hpp"

namespace tapewalk {

// A handle to one result on a tape; pass it by value. It expires when its tape is reset or ends,
// and using it after that throws.
class Var {
 public:
  Var() = default;

  TAPEWALK_INLINE Tape& tape() const {
    if (!stamp().is_current()) refuse_expired();
    return *counter_->tape;
  }
  int id() const { return static_cast<int>(ticket_ >> 32); }  // Its place on the tape.

  // These two refer into the tape, and are good until its next reset. tensor() is a copy to keep.
  TAPEWALK_INLINE const Shape& shape() const;
  TAPEWALK_INLINE std::span<const Real> values() const;
  TAPEWALK_INLINE int size() const;
  Tensor tensor() const { return {shape(), values()}; }
  Real item() const;  // The number in a Var of one element.

  std::string to_string() const { return tensor().to_string(); }

 private:
  friend class Tape;
  Var(Epoch::Stamp stamp, std::uint64_t id)
      : counter_(stamp.counter), ticket_(id << 32 | stamp.count) {}
  Epoch::Stamp stamp() const { return {counter_, static_cast<std::uint32_t>(ticket_)}; }
  [[noreturn]] static void refuse_expired();

  // A stamp of the tape's epoch and a node's number, as two words that travel in registers.
  const Epoch::Counter* counter_ = Epoch::Stamp().counter;
  std::uint64_t ticket_ = 0;
};

}  // namespace tapewalk

template <>
struct fmt::formatter<tapewalk::Var> : tapewalk::PrintsAsString {};
