#include "envs/frames.hpp"

#include "envs/layout.hpp"
#include "envs/simulation.hpp"

namespace tapewalk {
namespace {

EnvironmentSpec framed(EnvironmentSpec spec, int count) {
  const int width = spec.cells > 0 ? spec.cells : spec.observation_size;
  require(count >= 1 && count <= (max_state_size - spec.state_size) / width,
          "{} frames of {} are more than a state's limit of {} numbers", count, spec.name,
          max_state_size);
  spec.layout = layout_of(spec);
  spec.frames = count;
  spec.cells = 0;
  spec.observation_size = count * width;
  spec.state_size += spec.observation_size;

  // Frames go side by side as channels, where there is no room for an axis of their own.
  std::vector<int>& shape = spec.observation_shape;
  if (shape.size() == 3) {
    shape[0] *= count;
  } else if (!shape.empty()) {
    shape.insert(shape.begin(), count);
  }

  std::vector<std::string> names;
  for (int age = count - 1; age >= 0 && std::ssize(spec.observation_names) == width; --age) {
    for (const std::string& name : spec.observation_names) {
      names.push_back(age == 0 ? name : fmt::format("{}, {} ago", name, age));
    }
  }
  spec.observation_names = names;
  return spec;
}

}  // namespace

class Frames::FramedCopy : public RunningCopy {
 public:
  FramedCopy(const Frames& frames, std::unique_ptr<RunningCopy> inner)
      : frames_(frames), inner_(std::move(inner)) {}

  void reset(std::uint64_t seed, State state) override {
    inner_->reset(seed, frames_.inner(state));
    frames_.remember(state, frames_.spec().frames);
  }
  Step step(State state, Action action) override {
    const Step result = inner_->step(frames_.inner(state), action);
    frames_.remember(state, 1);
    return result;
  }
  void announce(Action action) override { inner_->announce(action); }
  void announce_reset(std::uint64_t seed) override { inner_->announce_reset(seed); }
  Info info() override { return inner_->info(); }
  RgbImage render() override { return inner_->render(); }

 private:
  const Frames& frames_;
  std::unique_ptr<RunningCopy> inner_;
};

Frames::Frames(const Environment& inner, int count) : Wrapper(inner, framed(inner.spec(), count)) {}

void Frames::remember(State state, int count) const {
  thread_local std::vector<Real> seen;
  seen.resize(inner_.spec().observation_size);
  inner_.observe(inner(state), seen);
  if (const int cells = inner_.spec().cells; cells > 0) {
    require_cell(inner_.spec(), seen[0]);
    const auto cell = static_cast<int>(seen[0]);
    seen.assign(cells, 0);
    seen[cell] = 1;
  }
  const State frames = state.subspan(inner_.spec().state_size);
  auto next = std::copy(frames.begin() + count * std::ssize(seen), frames.end(), frames.begin());
  while (next != frames.end()) next = std::copy(seen.begin(), seen.end(), next);
}

void Frames::reset(State state, Random& random) const {
  inner_.reset(inner(state), random);
  remember(state, spec().frames);
}

Outcome Frames::step(State state, Action action, Random& random) const {
  const Outcome outcome = inner_.step(inner(state), action, random);
  remember(state, 1);
  return outcome;
}

void Frames::observe(std::span<const double> state, std::span<Real> observation) const {
  std::copy(state.begin() + inner_.spec().state_size, state.end(), observation.begin());
}

RunningCopies Frames::make_copies(int count, Watched watched) const {
  RunningCopies copies = inner_.make_copies(count, watched);
  for (auto& running : copies) running = std::make_unique<FramedCopy>(*this, std::move(running));
  return copies;
}

}  // namespace tapewalk
