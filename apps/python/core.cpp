// tapewalk._core: a stored policy, acting on rows of numbers. translation.py makes those of
// Gymnasium's observations, as it does in training.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>

#include "autograd/speed/trace.hpp"
#include "envs/images.hpp"
#include "envs/layout.hpp"
#include "nn/memory.hpp"
#include "rl/training/storage/policy_file.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace tapewalk {
namespace {

template <class Number>
using Array = nb::ndarray<nb::numpy, Number, nb::c_contig, nb::device::cpu>;

template <class Number>
std::span<Number> row_of(const Array<Number>& array, std::size_t row, std::size_t width) {
  require((row + 1) * width <= array.size(), "an array has no row {} of {} numbers", row, width);
  return {array.data() + row * width, width};
}

// From Translation.description(). Any choice may be masked, as in the bridge.
EnvironmentSpec spec_described(const std::string& name, const nb::dict& description,
                               const Choices& options) {
  const auto get = [&]<class Value>(const char* key, Value otherwise) {
    return description.contains(key) ? nb::cast<Value>(description[key]) : otherwise;
  };
  const std::vector<double> low = get("low", std::vector<double>());
  EnvironmentSpec spec{
      .name = name,
      .state_size = get("size", 0),
      .observation_size = get("size", 0),
      .actions = low.empty()
                     ? ActionSpace::multi_discrete(get("counts", std::vector<int>())).masked()
                     : ActionSpace::continuous(low, get("high", low)),
      .time_limit = 1,
      .cells = get("cells", 0),
      .observation_shape = get("shape", std::vector<int>()),
      .observation_keys = get("keys", std::string()),
      .is_byte_image = get("is_scaled_image", false)};
  if (get("is_image", false)) {
    spec.options = options;
    declare_image(spec);
  }
  return spec;
}

// Takes the place of the environment, which is in the caller's hands. Its state is whatever
// observation was last written there, so with_frames() stacks those as it did in training.
class StandIn : public Environment {
 public:
  using Environment::Environment;
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State /*state*/, Action /*action*/, Random& /*random*/) const override { return {}; }
  void observe(std::span<const double> state, std::span<Real> observation) const override {
    if (!spec().is_byte_image || !spec().options.contains(image_layout)) {
      return Environment::observe(state, observation);
    }
    for (const double pixel : state) {
      require(pixel >= 0 && pixel <= 255 && pixel == static_cast<int>(pixel),
              "give the image as bytes from 0 to 255, as the environment does: it has {}", pixel);
    }
    read_image(spec(), state, observation);
  }
};

class Predictor {
 public:
  Predictor(const std::string& path, const std::string& name, const nb::dict& description,
            std::uint64_t seed)
      : loaded_(load(path, name, description)),
        random_(seed),
        state_(loaded_.environment.spec().state_size),
        given_(State(state_).first(stand_ins_.back().spec().state_size)),
        frames_(State(state_).subspan(given_.size())),
        trace_(is_repeatable(*loaded_.policy.network) &&
               is_repeatable(*loaded_.policy.distribution)) {
    const EnvironmentSpec& spec = loaded_.environment.spec();
    observation_.resize({1, spec.observation_size});
    mask_.resize({1, spec.actions.has_mask ? spec.actions.size : 0});
    memory_.resize({1, loaded_.policy.state_size()});
  }

  // What a row carries from one step to the next: its frames, and then its memory.
  std::size_t state_size() const { return frames_.size() + memory_.size(); }

  // Fills `actions`, and brings `states` up to date. A row has a forward pass of its own, so that
  // its action does not depend on the rest of the batch even by rounding.
  void predict(const Array<const double>& observations, const Array<const double>& masks,
               bool deterministic, const Array<Real>& actions, const Array<Real>& states,
               const Array<const bool>& starts) {
    for (std::size_t row = 0; row < actions.shape(0); ++row) {
      const std::span<Real> state = row_of(states, row, state_size());
      const bool is_first = state.empty() || row_of(starts, row, 1)[0];
      if (is_first) std::ranges::fill(state, 0);
      std::ranges::copy(state.first(frames_.size()), frames_.begin());
      std::ranges::copy(state.last(memory_.size()), memory_.begin());
      observe(row_of(observations, row, given_.size()), is_first);
      allow(row_of(masks, masks.ndim() == 1 ? 0 : row, mask_.size()));
      act(deterministic ? Acting::most_likely : Acting::sample,
          row_of(actions, row, space().numbers()));
      std::ranges::copy(frames_, state.begin());
      std::ranges::copy(next_memory_, state.last(memory_.size()).begin());
    }
  }

 private:
  LoadedPolicy load(const Path& path, const std::string& name, const nb::dict& description) {
    Catalog catalog;
    catalog.unlisted = [&](std::string_view /*name*/, const Choices& options) {
      return &stand_ins_.emplace_back(spec_described(name, description, options));
    };
    return load_policy(path, {.env = name}, catalog);
  }

  const ActionSpace& space() const { return loaded_.environment.spec().actions; }

  void observe(std::span<const double> numbers, bool is_first) {
    for (const double number : numbers) {
      require(std::isfinite(static_cast<Real>(number)), "the observation has a {}", number);
    }
    std::ranges::copy(numbers, given_.begin());
    if (is_first) {
      loaded_.environment.reset(state_, random_);
    } else {
      loaded_.environment.step(state_, {}, random_);
    }
    loaded_.environment.observe(state_, observation_);
  }

  void allow(std::span<const double> legal) {
    std::ranges::copy(legal, mask_.begin());
    for (const int count : space().counts) {
      require(std::ranges::max(legal.first(count)) > 0, "the action mask leaves no legal action");
      legal = legal.subspan(count);
    }
  }

  void act(Acting acting, std::span<Real> action) {
    const std::span<const Real> outputs = trace_([&](Tape& /*tape*/) {
      Var memory = trace_.input(memory_);
      const Var result = with_state(memory, [&] {
        return loaded_.policy.outputs(trace_.input(observation_), trace_.input(mask_));
      });
      next_memory_ = memory.values();
      return result;
    });
    loaded_.policy.act(outputs, acting, random_, action);
    for (std::size_t i = 0; i < space().low.size(); ++i) {
      require(std::isfinite(action[i]), "the policy's action is {}", action[i]);
      action[i] = std::clamp<Real>(action[i], space().low[i], space().high[i]);
    }
  }

  std::deque<StandIn> stand_ins_;  // Loading may try more than one layout of an image.
  LoadedPolicy loaded_;  // Its environment is the last of those, with the policy's frames.
  Random random_;
  std::vector<double> state_;  // Of that environment,
  State given_, frames_;       // and its two parts.
  Tensor observation_, mask_, memory_;
  Trace trace_;
  std::span<const Real> next_memory_;  // On the trace's tape.
};

// Files from before 0.3.0 have no layout, and only name their environment.
std::string layout_of_built_in(const std::string& path) {
  const std::string name = policy_metadata(path)["env"];
  if (!name.starts_with("LunarLander")) return layout_of(load_policy(path).environment.spec());
  return layout_of({.observation_size = 8,  // The module has no Box2D to make a lander with.
                    .actions = name == "LunarLander-v3" ? ActionSpace::discrete(4)
                                                        : ActionSpace::continuous(2, -1, 1)});
}

}  // namespace
}  // namespace tapewalk

NB_MODULE(_core, module) {
  using namespace tapewalk;
  const nb::exception<Error> error(module, "Error", PyExc_ValueError);
  module.def(
      "metadata", [](const std::string& path) { return policy_metadata(path); }, "path"_a);
  module.def("layout_of_built_in", &layout_of_built_in, "path"_a);
  nb::class_<Predictor>(module, "Predictor")
      .def(nb::init<const std::string&, const std::string&, const nb::dict&, std::uint64_t>(),
           "path"_a, "name"_a, "description"_a, "seed"_a)
      .def_prop_ro("state_size", &Predictor::state_size)
      .def("predict", &Predictor::predict, "observations"_a, "masks"_a, "deterministic"_a,
           "actions"_a.noconvert(), "states"_a.noconvert().none(), "starts"_a.none());
}
