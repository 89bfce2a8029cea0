// What a run is made of besides learning: physics, evaluation and files.

#include <benchmark/benchmark.h>

#include <random>

#include "rl/rl.hpp"

namespace tapewalk {
namespace {

void environment_step(benchmark::State& state) {
  const Environment& environment = *built_in_environments().at(state.range(0));
  state.SetLabel(environment.spec().name);
  Simulation simulation(environment, Random(0));
  for ([[maybe_unused]] auto _ : state) {
    std::array<Real, 6> observation{};
    if (simulation.step(simulation.random.below(2)).ending != Ending::none) simulation.reset();
    simulation.observe(std::span(observation).first(environment.spec().observation_size));
  }
}
BENCHMARK(environment_step)->DenseRange(0, 8)->MinTime(0.1);

// The time is for one step.
void evaluation_step(benchmark::State& state) {
  const Pendulum pendulum;
  const Policy policy =
      make_policy(pendulum.spec(), {.hidden = std::vector<int>(2, state.range(0))});
  while (state.KeepRunningBatch(100 * pendulum.spec().time_limit)) {
    benchmark::DoNotOptimize(evaluate(pendulum, policy, 100, Random(0)).mean);
  }
}
BENCHMARK(evaluation_step)->Arg(64)->Arg(256);

void weights_file(benchmark::State& state, bool saving) {
  Random random(0);
  Linear layer(state.range(0), state.range(0), random);
  const Path path = std::filesystem::temp_directory_path() /
                    fmt::format("tapewalk-bench-{}", std::random_device()());
  save(layer, path);
  for ([[maybe_unused]] auto _ : state) saving ? save(layer, path) : load(layer, path);
  state.SetBytesProcessed(state.iterations() * std::filesystem::file_size(path));
  std::filesystem::remove(path);
}
BENCHMARK_CAPTURE(weights_file, save, true)->Arg(64)->Arg(2048)->UseRealTime();
BENCHMARK_CAPTURE(weights_file, load, false)->Arg(64)->Arg(2048)->UseRealTime();

}  // namespace
}  // namespace tapewalk
