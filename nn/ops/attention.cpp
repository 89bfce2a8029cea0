// For one head: P = softmax(Q K^T / sqrt(size)) over the earlier tokens, and Y = P V.
//
// The fused op takes a few queries at a time, and so skips the half of P that is masked. It keeps P
// for the gradient only if the sequence is short, and otherwise works it out again, so that memory
// grows with the length and not with the square of it.

#include "nn/ops/attention.hpp"

#include "autograd/custom.hpp"

namespace tapewalk {
namespace {

using kernels::Matrix;

Var composed_attention(Var qkv, int heads) {
  const int batch = qkv.shape()[0], time = qkv.shape()[1], size = qkv.shape()[2] / 3 / heads;
  const std::vector<Var> parts =
      split(permute(reshape(qkv, {batch, time, 3, heads, size}), {2, 0, 3, 1, 4}), 1);
  const Var scores = matmul(parts[0], transpose(parts[1])) / std::sqrt(size);
  const Var is_earlier = tril(qkv.tape().constant(Tensor::ones({time, time})));
  const Var mixed = matmul(softmax(where(is_earlier, scores, -infinity)), parts[2]);
  return reshape(transpose(mixed, 2, 3), {batch, time, heads * size});
}

constexpr int queries_at_once = 32;
constexpr int longest_kept = 256;

// Some queries of one head, which are those of the last tokens that the keys are of.
struct Queries {
  Matrix q, k, v;
  Real* kept;  // Where their part of P is kept, or null.

  Real scale() const { return 1 / std::sqrt(static_cast<Real>(q.columns)); }
  std::span<Real> numbers(Real* buffer) const { return {buffer, std::size_t(k.rows) * q.rows}; }
  Matrix matrix(const Real* buffer) const { return Matrix::of(buffer, k.rows, q.rows); }

  // P^T [keys, queries], whose softmax runs down the columns and so is vectorized along the rows.
  Matrix weights(Real* p) const {
    kernels::matmul(k, q.transposed(), nullptr, p);
    kernels::for_each(
        k.rows, q.rows,
        [p, factor = scale(), count = q.rows, first = k.rows - q.rows](auto key, auto query) {
          const Real score = factor * p[key * count + query];
          p[key * count + query] =
              static_cast<int>(key) - first > static_cast<int>(query) ? -infinity : score;
        });
    kernels::softmax(numbers(p), {1, k.rows, q.rows}, kernels::Result::probabilities, numbers(p));
    return matrix(p);
  }

  void forward(kernels::Rows<Real> y, Real* buffer) const {
    kernels::matmul(weights(kept != nullptr ? kept : buffer).transposed(), v, {}, y);
  }

  // With G = dL/dY and S the scores: dV = P^T G, dP = G V^T, dQ = dS K and dK = dS^T Q.
  void backward(const Matrix& g, kernels::Rows<Real> dq, kernels::Rows<Real> dk,
                kernels::Rows<Real> dv, Real* buffer) const {
    const std::span<Real> p = numbers(kept != nullptr ? kept : buffer),
                          ds = numbers(buffer + p.size());
    kernels::add_matmul(kept != nullptr ? matrix(kept) : weights(buffer), g, dv);
    kernels::matmul(v, g.transposed(), nullptr, ds.data());
    kernels::softmax_gradient(p, ds, {1, k.rows, q.rows}, kernels::Result::probabilities, ds);
    kernels::map([factor = scale()](Real x) { return factor * x; }, ds, ds);
    kernels::matmul(matrix(ds.data()).transposed(), k, {}, dq);
    kernels::add_matmul(matrix(ds.data()), q, dk);
  }
};

// The sizes of one call, and its loop over sequences, heads and queries.
struct Attention {
  Attention(Var input, int head_count) : qkv(input), heads(head_count) {
    const Shape& shape = qkv.shape();
    require(shape.rank() == 3 && heads > 0 && shape[2] > 0 && shape[2] % (3 * heads) == 0,
            "causal_attention: {} is not [batch,time,3*width] with a width that {} heads divide",
            shape, heads);
    batch = shape[0], time = shape[1], width = shape[2] / 3;
  }

  // Of P, for one head: each block of queries has the keys up to its last.
  std::size_t weights_per_head() const { return time * (time + queries_at_once) / 2; }

  // Calls work(queries, token, column, buffer), with the first query's number among all the tokens
  // and its head's first column. A sequence's keys are `past` more than its queries.
  template <class Work>
  void for_each_block(kernels::Rows<const Real> keys, int key_step, int past,
                      const Work& work) const {
    const Real* all = qkv.values().data();
    const int size = width / heads;
    const kernels::Team team(batch, std::int64_t{4} * time * (past + time) * width);
    const std::size_t room = std::size_t{2} * queries_at_once * (past + time);
    Real* buffers = qkv.tape().scratch(team.workers() * room).data();
    team.run([&](kernels::Task task) {
      Real* next = kept == nullptr ? nullptr : kept + task.item * heads * weights_per_head();
      for (int column = 0; column < width; column += size) {
        for (int first = 0; first < time; first += queries_at_once) {
          const int count = std::min(queries_at_once, time - first);
          const int token = task.item * time + first;
          const Real* k = keys[task.item] + column;
          const Queries queries{{all + token * 3 * width + column, count, size, 3 * width, 1},
                                {k, past + first + count, size, key_step, 1},
                                {k + width, past + first + count, size, key_step, 1},
                                next};
          work(queries, token, column, buffers + task.worker * room);
          if (next != nullptr) next += count * (first + count);
        }
      }
    });
  }

  void forward(kernels::Rows<const Real> keys, int key_step, int past, Real* y) const {
    for_each_block(keys, key_step, past,
                   [&](const Queries& queries, int token, int column, Real* buffer) {
                     queries.forward({y + token * width + column, width}, buffer);
                   });
  }

  kernels::Rows<const Real> own_keys() const {
    return {qkv.values().data() + width, time * 3 * width};
  }

  void backward(const Real* g, std::span<Real> dx) const {
    std::ranges::fill(dx, 0);
    for_each_block(own_keys(), 3 * width, 0,
                   [&](const Queries& queries, int token, int column, Real* buffer) {
                     const kernels::Rows<Real> rows{dx.data() + column, 3 * width};
                     const int start = token - token % time;
                     queries.backward(
                         {g + token * width + column, queries.q.rows, queries.q.columns, width, 1},
                         {rows[token], rows.step}, {rows[start] + width, rows.step},
                         {rows[start] + 2 * width, rows.step}, buffer);
                   });
  }

  Var qkv;
  int heads, batch, time, width;
  Real* kept = nullptr;
};

}  // namespace

Var causal_attention(Var qkv, int heads) {
  Attention call(qkv, heads);
  if (qkv.tape().node(qkv).needs_gradient && call.time <= longest_kept) {
    call.kept = qkv.tape().scratch(call.weights_per_head() * heads * call.batch).data();
  }
  return record_fused(
      "causal_attention", qkv.shape().with(2, call.width), {qkv},
      [&](std::span<Real> y) {
        if (!y.empty()) call.forward(call.own_keys(), 3 * call.width, 0, y.data());
      },
      [=](const Backward& back, std::span<Real> dx) {
        if (!dx.empty()) call.backward(back.gradient.values().data(), dx);
      },
      [=](const std::vector<Var>& in) { return composed_attention(in[0], heads); });
}

Var causal_attention(Var qkv, int heads, KeyValueCache& cache) {
  const Attention call(qkv, heads);
  const int past = cache.length();
  const int pair = 2 * call.width;
  require(past == 0 || cache.entries.shape() == Shape{past, call.batch, pair},
          "causal_attention: the cache {} is not of {} sequences of width {}. clear() it first",
          cache.entries.shape(), call.batch, call.width);
  cache.entries.resize({past + call.time, call.batch, pair});
  const auto forward = [&](std::span<Real> y) {
    if (y.empty()) return;
    const kernels::Rows<const Real> fresh = call.own_keys();
    for (int t = 0; t < call.time; ++t) {
      kernels::copy_rows({fresh.data + t * 3 * call.width, fresh.step}, call.batch, pair,
                         {cache.entries.row(past + t).data(), pair});
    }
    call.forward({cache.entries.begin(), pair}, call.batch * pair, past, y.data());
  };
  return record(
      "cached_attention", qkv.shape().with(2, call.width), {qkv}, forward,
      [](const Backward& /*back*/) -> Var {
        fail(
            "attention with a cache has no gradient. To learn, run the whole sequence without one");
      });
}

}  // namespace tapewalk
