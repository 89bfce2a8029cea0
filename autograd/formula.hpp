#pragma once

// An elementwise op of several inputs, from its formula alone:
//
//   formula("gate", [](auto a, auto b, auto mix) { return mix * a + (1 - mix) * b; }, x, y, z)
//
// The lambda is generic. On dual numbers it becomes one vector loop for the values, in which the
// compiler drops the slopes, and one for the gradients of all inputs. On Vars it gives higher
// derivatives. It may use the functions of dual.hpp, and numbers that it captures by value.
// For several results it returns a std::array or a std::pair, and formula() then does too.

#include <tuple>

#include "autograd/dual.hpp"
#include "autograd/fused.hpp"
#include "autograd/kernels/loops.hpp"

namespace tapewalk {

// N inputs at once: the equal parts of the last axis, such as an LSTM's gates. They are not copied.
template <int N>
struct Chunks {
  Var whole;
};

// A lambda's three forms, with its type hidden.
class Formula {
 public:
  // The operands are the inputs, the first of memos() arrays that lie `step` apart, and then either
  // the results, or dL/dy for each result and dL/dx for each input.
  virtual void values(const kernels::Strided* operands, std::ptrdiff_t step) const = 0;
  virtual void gradients(const kernels::Strided* operands, std::ptrdiff_t step) const = 0;
  virtual int memos() const = 0;
  virtual std::vector<Var> on_vars(const std::vector<Var>& x) const = 0;

  // Records the op on these Vars, each cut into so many chunks.
  void record(std::span<const Var> wholes, std::span<const int> chunks, std::span<Var> y) const;

  const char* name;
  int inputs, results;
  bool is_traceable;  // It is too small to point at something that may end before a trace does.

 protected:
  constexpr Formula(const char* op, int input_count, int result_count, bool is_small)
      : name(op), inputs(input_count), results(result_count), is_traceable(is_small) {}
};

// K is 0, 1, ..., one for each of the n inputs, and there are m results. Both loops call the very
// same instance of the lambda, so they meet its memos in the same order.
template <class Lambda, std::size_t... K>
class FormulaOf final : public Formula {
  static constexpr int n = sizeof...(K);
  using Memo = typename Dual<n>::Memo;
  static_assert(CapturesByValue<Lambda>, "a formula runs again in backward: use [=], not [&]");

  template <class... Numbers>
  TAPEWALK_INLINE TAPEWALK_FLATTEN static auto call(const Lambda& f, Numbers... x) {
    const auto y = f(x...);
    if constexpr (requires { std::get<0>(y); }) {
      return std::apply([](auto... each) { return std::array{each...}; }, y);
    } else {
      return std::array{y};
    }
  }

  // A term with a factor of 0 is 0, even times infinity.
  TAPEWALK_INLINE static Real term(Real a, Real b) {
    return simd::select(static_cast<bool>(int{a != 0} & int{b != 0}), a * b, 0);
  }

 public:
  using Result = decltype(std::declval<Lambda>()((static_cast<void>(K), Var())...));
  static constexpr int m =
      std::tuple_size_v<decltype(call(std::declval<Lambda>(), (static_cast<void>(K), Var())...))>;
  static_assert(n <= 16 && m <= 16, "a formula has at most 16 inputs and 16 results");

  constexpr FormulaOf(const char* op, Lambda lambda, std::index_sequence<K...> /*inputs*/)
      : Formula(op, n, m, sizeof(Lambda) < sizeof(void*)), lambda_(lambda) {}

  void values(const kernels::Strided* operands, std::ptrdiff_t step) const override {
    const auto body = [f = lambda_, step](auto&... numbers) TAPEWALK_FLATTEN {
      std::array at{&numbers...};
      Memo memo{at[n], step, false};
      const auto y = call(f, Dual<n>(*at[K], K, &memo)...);
#pragma GCC unroll 16
      for (int r = 0; r < m; ++r) *at[n + 1 + r] = y[r].value;
    };
    kernels::for_each(operands, n + 1, body, std::make_index_sequence<n + 1 + m>());
  }

  // dL/dx_k = sum_r dL/dy_r dy_r/dx_k, and for an input that was broadcast, a sum over elements
  // too.
  void gradients(const kernels::Strided* operands, std::ptrdiff_t step) const override {
    const std::array<int, n> is_sum{operands[n + 1 + m + K].is_sum()...};
    const auto body = [f = lambda_, step, is_sum](auto&... numbers) TAPEWALK_FLATTEN {
      std::array at{&numbers...};
      Memo memo{at[n], step, true};
      const auto y = call(f, Dual<n>(*at[K], K, &memo)...);
      std::array<Real, n> dx{simd::select(is_sum[K] != 0, *at[n + 1 + m + K], 0)...};
#pragma GCC unroll 16
      for (int r = 0; r < m; ++r) ((dx[K] += term(*at[n + 1 + r], y[r].slopes[K])), ...);
      ((*at[n + 1 + m + K] = dx[K]), ...);
    };
    kernels::for_each(operands, n + 1 + m, body, std::make_index_sequence<n + 1 + m + n>());
  }

  int memos() const override {
    Real unused = 0;
    Memo memo{&unused, 0, true};
    call(lambda_, Dual<n>(0, K, &memo)...);
    return memo.count;
  }

  std::vector<Var> on_vars(const std::vector<Var>& x) const override {
    const auto y = call(lambda_, x[K]...);
    return {y.begin(), y.end()};
  }

 private:
  Lambda lambda_;
};

template <class Input>
inline constexpr int chunks_in = 1;
template <int N>
inline constexpr int chunks_in<Chunks<N>> = N;

// Each input is a Var or Chunks. One has the results' shape, and the others are broadcast to it.
template <class Lambda, class... Inputs>
auto formula(const char* op, Lambda lambda, Inputs... inputs) {
  static constexpr std::array chunks{chunks_in<Inputs>...};
  const std::array wholes{Chunks<chunks_in<Inputs>>{inputs}.whole...};
  const FormulaOf forms(op, lambda, std::make_index_sequence<(chunks_in<Inputs> + ...)>());
  std::array<Var, decltype(forms)::m> y;
  wholes[0].tape().arena.keep(forms)->record(wholes, chunks, y);
  return std::apply([](auto... each) { return typename decltype(forms)::Result{each...}; }, y);
}

}  // namespace tapewalk
