#pragma once

#include "autograd/epoch.hpp"
#include "autograd/tensor.hpp"

namespace tapewalk {

// A handle to one result on a tape; pass it by value. It expires when its tape is reset or ends,
// and using it after that throws.
class Var {
 public:
  Var() = default;

  Tape& tape() const {
    if (!stamp_.is_current()) refuse_expired();
    return *stamp_.counter->tape;
  }
  int id() const { return id_; }  // Its place on the tape.

  inline Shape shape() const;
  inline int size() const;

  // The numbers, where they lie on the tape: good until the next reset. tensor() is a copy to keep.
  inline std::span<const Real> values() const;
  Tensor tensor() const { return {shape(), values()}; }
  Real item() const;  // The number in a Var of one element.

  std::string to_string() const { return tensor().to_string(); }

 private:
  friend class Tape;
  Var(Epoch::Stamp stamp, int id) : stamp_(stamp), id_(id) {}
  [[noreturn]] static void refuse_expired();

  [[no_unique_address]] Epoch::Stamp stamp_;
  int id_ = 0;
};

}  // namespace tapewalk

template <>
struct fmt::formatter<tapewalk::Var> : tapewalk::PrintsAsString {};
