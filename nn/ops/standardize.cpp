#include "nn/ops/standardize.hpp"

#include "autograd/custom.hpp"

namespace tapewalk {
namespace {

using kernels::Around;

// Calls body(i, group) for each number i.
template <class Body>
void for_each_in_groups(Around groups, const Body& body) {
  const std::ptrdiff_t count = groups.length, inner = groups.inner;
  if (inner == 1) {
    return kernels::for_each(groups.outer, groups.length,
                             [=](auto row, auto group)
                                 TAPEWALK_FLATTEN { body(row * count + group, group); });
  }
  for (std::ptrdiff_t row = 0; row < groups.outer; ++row) {
    kernels::for_each(groups.length, groups.inner, [=](auto group, auto j) TAPEWALK_FLATTEN {
      body((row * count + group) * inner + j, group);
    });
  }
}

// For each group, the sum of a, or of a b if there is a b.
void sum_groups(Tape& tape, const Real* a, const Real* b, Around groups, Real* sums) {
  const auto [outer, count, inner] = groups;
  const std::size_t size = outer * count * inner;
  const std::span<Real> totals(sums, count);
  const std::span<Real> first = outer == 1 || inner == 1 ? totals : tape.scratch(outer * count);
  const Around along = inner == 1 ? Around{1, outer, count} : Around{outer * count, inner, 1};
  if (b == nullptr) kernels::sum({a, size}, along, first);
  if (b != nullptr) kernels::sum_of_products({a, size}, {b, size}, along, first);
  if (first.data() != sums) kernels::sum(first, {1, outer, count}, totals);
}

// Groups that are unbroken rows are taken a few at a time, so that each pass finds them in the
// cache. Calls work(first_number, first_group, block).
template <class Work>
void for_each_block(Around groups, const Work& work) {
  const int step =
      groups.outer == 1 ? std::max(1, 2048 / std::max(1, groups.inner)) : groups.length;
  for (int first = 0; first < groups.length; first += step) {
    work(first * groups.inner, first,
         Around{groups.outer, std::min(step, groups.length - first), groups.inner});
  }
}

Var in_groups(Var x, Around groups) {
  return reshape(x, {groups.outer, groups.length, groups.inner});
}

}  // namespace

// With y the result, s = sqrt(variance + epsilon) and means taken over the group:
//   dL/dx = (g - mean(g) - y mean(g y)) / s
Standardized standardize(Var x, Around groups, Real epsilon) {
  const auto composed = [=](const std::vector<Var>& in) {
    const Var centred = in_groups(in[0], groups) - mean(in_groups(in[0], groups), {0, 2}, keepdims);
    return reshape(centred / sqrt(mean(square(centred), {0, 2}, keepdims) + epsilon), x.shape());
  };

  Tape& tape = x.tape();
  const std::span<Real> means = tape.scratch(groups.length);
  const std::span<Real> variances = tape.scratch(groups.length);
  Real* const inverses = tape.scratch(groups.length).data();  // 1 / s
  Real* const errors = tape.scratch(groups.length).data();    // What rounding left in each mean.
  const Real count = groups.outer * groups.inner;
  const auto forward = [&](std::span<Real> result) {
    for_each_block(groups, [&](int first, int group, Around block) {
      const Real* from = x.values().data() + first;
      Real *y = result.data() + first, *m = &means[group], *v = &variances[group],
           *inverse = inverses + group, *error = errors + group;
      sum_groups(tape, from, nullptr, block, m);
      kernels::for_each(block.length, [=](auto k) { m[k] /= count; });
      for_each_in_groups(block, [=](auto i, auto k) { y[i] = from[i] - m[k]; });
      sum_groups(tape, y, nullptr, block, error);
      sum_groups(tape, y, y, block, v);
      kernels::for_each(block.length, [=](auto k) {
        error[k] /= count;
        m[k] += error[k];
        const Real variance = v[k] / count - error[k] * error[k];
        v[k] = variance < 0 ? 0 : variance;
        inverse[k] = 1 / std::sqrt(v[k] + epsilon);
      });
      for_each_in_groups(block, [=](auto i, auto k) { y[i] = (y[i] - error[k]) * inverse[k]; });
    });
  };
  const auto gradient = [=, each = 1 / count](const Backward& back, std::span<Real> result) {
    Real* g_sum = x.tape().scratch(groups.length).data();
    Real* gy_sum = x.tape().scratch(groups.length).data();
    for_each_block(groups, [&](int first, int group, Around block) {
      const Real *g = back.gradient.values().data() + first,
                 *y = back.result.values().data() + first;
      const Real* inverse = inverses + group;
      Real* dx = result.data() + first;
      sum_groups(x.tape(), g, nullptr, block, g_sum);
      sum_groups(x.tape(), g, y, block, gy_sum);
      for_each_in_groups(block, [=](auto i, auto k) {
        dx[i] = (g[i] - (g_sum[k] + y[i] * gy_sum[k]) * each) * inverse[k];
      });
    });
  };
  const Var standard = record_fused("standardize", x.shape(), {x}, forward, gradient, composed);
  return {along_axes(standard, groups.outer > 1), means, variances};
}

Var scale_and_shift(Var x, Var scale, Var shift, Around groups) {
  require(scale.size() == groups.length && shift.size() == groups.length,
          "scale_and_shift: {} groups cannot take a scale {} and a shift {}", groups.length,
          scale.shape(), shift.shape());
  const auto composed = [=](const std::vector<Var>& in) {
    const Shape column{groups.length, 1};
    return reshape(in_groups(in[0], groups) * reshape(in[1], column) + reshape(in[2], column),
                   x.shape());
  };
  const auto forward = [&](std::span<Real> result) {
    const Real *from = x.values().data(), *w = scale.values().data(), *b = shift.values().data();
    for_each_in_groups(groups,
                       [=, y = result.data()](auto i, auto k) { y[i] = from[i] * w[k] + b[k]; });
  };
  const auto gradient = [=](const Backward& back, std::span<Real> result) {
    const Real* g = back.gradient.values().data();
    Real* dx = result.data();
    if (back.input == 0) {
      for_each_in_groups(groups,
                         [=, w = scale.values().data()](auto i, auto k) { dx[i] = g[i] * w[k]; });
    } else {
      sum_groups(x.tape(), g, back.input == 1 ? x.values().data() : nullptr, groups, dx);
    }
  };
  return record_fused("scale_and_shift", x.shape(), {x, scale, shift}, forward, gradient, composed);
}

}  // namespace tapewalk
