#pragma once

#include "autograd/epoch.hpp"
#include "autograd/tensor.hpp"

namespace tapewalk {

// No gradient flows here. An op such as a comparison gives it in place of a rule, and a rule
// returns it for an input such as an index.
inline constexpr struct NoGradient {
} no_gradient;

// A handle to one result on a tape; pass it by value. It expires when its tape is reset or ends,
// and using it after that throws.
class Var {
 public:
  Var() = default;
  Var(NoGradient /*none*/) : id_and_count_(none) {}
  bool is_no_gradient() const { return id_and_count_ == none; }

  TAPEWALK_INLINE Tape& tape() const {
    if (!stamp().is_current()) refuse_expired();
    return *counter_->tape;
  }
  int id() const { return static_cast<int>(id_and_count_ >> 32); }  // Its place on the tape.

  // These two refer into the tape, and are good until its next reset. tensor() is a copy to keep.
  TAPEWALK_INLINE const Shape& shape() const;
  TAPEWALK_INLINE std::span<const Real> values() const;
  TAPEWALK_INLINE int size() const;
  Tensor tensor() const { return {shape(), values()}; }
  Real item() const;  // The number in a Var of one element.

  // As values(), for a loop that goes through traced(): see trace.hpp.
  TAPEWALK_INLINE std::span<const Real> place() const;

  std::string to_string() const { return tensor().to_string(); }

 private:
  friend class Tape;
  Var(Epoch::Stamp stamp, std::uint64_t id)
      : counter_(stamp.counter), id_and_count_(id << 32 | stamp.count) {}
  Epoch::Stamp stamp() const { return {counter_, static_cast<std::uint32_t>(id_and_count_)}; }
  [[noreturn]] static void refuse_expired();

  static constexpr std::uint64_t none = ~std::uint64_t{0} << 32;

  // A stamp of the tape's epoch and a node's number, as two words that travel in registers.
  const Epoch::Counter* counter_ = Epoch::Stamp().counter;
  std::uint64_t id_and_count_ = 0;
};

inline std::ostream& operator<<(std::ostream& stream, Var x) { return stream << x.tensor(); }

}  // namespace tapewalk

template <>
struct fmt::formatter<tapewalk::Var> : fmt::formatter<tapewalk::Tensor> {
  auto format(tapewalk::Var x, fmt::format_context& context) const {
    return fmt::formatter<tapewalk::Tensor>::format(x.tensor(), context);
  }
};
