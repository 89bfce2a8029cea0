// One training step through the library, and the tape's cost for each op.

#include <benchmark/benchmark.h>

#include "autograd/kernels/kernels.hpp"
#include "base/parallel.hpp"
#include "nn/nn.hpp"

namespace tapewalk {
namespace {

// Forward, cross-entropy, backward and Adam, as in peers/mlp_step.py.
void mlp_step(benchmark::State& state, int batch, const std::vector<int>& sizes) {
  Random random(0);
  Sequential network = mlp(sizes, Activation::tanh, random);
  Adam adam(network.parameters());
  const Tensor inputs = Tensor::normal({batch, sizes.front()}, random);
  Tensor labels = Tensor::zeros({batch});
  for (Real& label : labels) label = random.below(sizes.back());
  Tape tape;
  for ([[maybe_unused]] auto _ : state) {
    tape.reset();
    const Var logits = network(tape.constant(inputs));
    adam.step(tape.backward(cross_entropy(logits, tape.constant(labels))));
  }
}
BENCHMARK_CAPTURE(mlp_step, 64 4 64 64 2, 64, {4, 64, 64, 2})->UseRealTime();
BENCHMARK_CAPTURE(mlp_step, 500 4 32 2, 500, {4, 32, 2})->UseRealTime();
BENCHMARK_CAPTURE(mlp_step, 256 17 256 256 6, 256, {17, 256, 256, 6})->UseRealTime();
BENCHMARK_CAPTURE(mlp_step, 128 784 256 10, 128, {784, 256, 10})->UseRealTime();

// A million multiplications and additions of scalars that all need a gradient, on a warm tape.
void scalar_chain(benchmark::State& state) {
  constexpr int ops = 1'000'000;
  Tape tape;
  const auto run = [&] {
    tape.reset();
    const Var factor = tape.variable(0.5);
    Var y = tape.variable(1);
    for (int i = 0; i < ops / 2; ++i) y = y * factor + factor;
    benchmark::DoNotOptimize(tape.backward(y)[factor].item());
  };
  run();
  run();
  while (state.KeepRunningBatch(ops)) run();
}
BENCHMARK(scalar_chain);

// Adam's step on this many parameters of one number each.
void optimizer_step(benchmark::State& state) {
  std::vector<Parameter> parameters(state.range(0), Parameter(Tensor::ones({})));
  std::vector<NamedParameter> named;
  named.reserve(parameters.size());
  for (Parameter& parameter : parameters) named.push_back({"w", &parameter});
  Adam adam(named);
  Tape tape;
  Var loss = tape.constant(0);
  for (const Parameter& parameter : parameters) loss += tape.parameter(parameter);
  const Gradients gradients = tape.backward(loss);
  for ([[maybe_unused]] auto _ : state) adam.step(gradients);
}
BENCHMARK(optimizer_step)->Arg(1000)->Arg(16'000);

void orthogonal_weights(benchmark::State& state) {
  Random random(0);
  for ([[maybe_unused]] auto _ : state) orthogonal({2048, 2048}, random);
}
BENCHMARK(orthogonal_weights)->UseRealTime();

// The matrix product on one thread: the nearest that this library comes to the arithmetic peak.
void matrix_product(benchmark::State& state) {
  const int m = state.range(0), k = state.range(1), n = state.range(2);
  Random random(0);
  const Tensor a = Tensor::normal({m, k}, random);
  const Tensor b = Tensor::normal({k, n}, random);
  Tensor c = Tensor::zeros({m, n});
  with_threads(1, [&] {
    for ([[maybe_unused]] auto _ : state) {
      kernels::matmul(kernels::Matrix::of(a.begin(), m, k), kernels::Matrix::of(b.begin(), k, n),
                      nullptr, c.begin());
    }
  });
  state.counters["flops"] = {2.0 * m * k * n, benchmark::Counter::kIsIterationInvariantRate};
}
BENCHMARK(matrix_product)
    ->Args({256, 64, 64})
    ->Args({100, 50, 50})
    ->Args({256, 256, 256})
    ->Args({1000, 1000, 1000});

}  // namespace
}  // namespace tapewalk
