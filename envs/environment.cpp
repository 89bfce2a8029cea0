#include "envs/environment.hpp"

#include <mutex>
#include <set>

#include "base/text.hpp"
#include "envs/frames.hpp"
#include "envs/stateful.hpp"

namespace tapewalk {
namespace {

void require_valid(const EnvironmentSpec& spec) {
  const auto require_from_one_to = [&](int limit, const char* field, int value) {
    require(value >= 1 && value <= limit, "{} is {}, but must be from 1 to {}", field, value,
            limit);
  };
  require_from_one_to(max_state_size, "state_size", spec.state_size);
  require_from_one_to(max_state_size, "observation_size", spec.observation_size);
  require_from_one_to(65536, "the size of the action space", spec.actions.size);
  require_from_one_to(1'000'000, "time_limit", spec.time_limit);
  if (spec.cells != 0) {
    require_from_one_to(65536, "cells", spec.cells);
    require(spec.observation_size == 1 && spec.observation_shape.empty(),
            "a cell's number is an observation of size 1, with no shape");
  }
  double size = 1;
  for (const int length : spec.observation_shape) size *= std::max(length, 0);
  require(spec.observation_shape.size() <= 3, "observation_shape has at most three axes");
  require(!spec.is_byte_image || spec.observation_shape.size() == 3,
          "a byte image needs an observation_shape of {{channels, height, width}}");
  require(spec.observation_shape.empty() || size == spec.observation_size,
          "observation_shape holds {} numbers, but observation_size is {}", size,
          spec.observation_size);

  const auto require_names = [](const char* field, const auto& names, int count) {
    require(names.empty() || std::ssize(names) == count, "{} has {} names, not {}", field,
            names.size(), count);
  };
  require_names("observation_names", spec.observation_names, spec.observation_size);
  require_names("action_names", spec.action_names, spec.actions.size);
  std::set<std::string> columns{"", "episode", "step", "return", "length"};
  for (const std::string& name : spec.metrics) {
    require(columns.insert(folded(name)).second, "the metric \"{}\" needs a name of its own", name);
  }
}

}  // namespace

struct Environment::Variants {
  std::mutex mutex;
  std::map<Choices, std::shared_ptr<Environment>> by_options;
  std::map<std::pair<const Environment*, int>, Frames> by_frames;
};

Environment::Environment(EnvironmentSpec spec)
    : spec_(std::move(spec)), variants_(std::make_shared<Variants>()) {
  require(!spec_.name.empty(), "an environment needs a name");
  with_context(spec_.name, [&] { require_valid(spec_); });
}

void Environment::observe(std::span<const double> state, std::span<Real> observation) const {
  require(state.size() == observation.size(),
          "{}: state_size and observation_size differ, so it must override observe()", spec_.name);
  for (std::size_t i = 0; i < state.size(); ++i) observation[i] = state[i];
}

void Environment::mask(std::span<const double> /*state*/, std::span<bool> /*legal*/) const {
  require(!spec_.actions.has_mask, "{}: its actions are masked(), so it must override mask()",
          spec_.name);
}

void Environment::measure(std::span<const double> /*state*/, std::span<double> /*metrics*/) const {
  require(spec_.metrics.empty(), "{}: it names metrics, so it must override measure()", spec_.name);
}

std::shared_ptr<Environment> Environment::remake(Fields& /*fields*/) const { return nullptr; }

RunningCopies Environment::make_copies(int /*count*/, Watched /*watched*/) const { return {}; }

const Environment& Environment::with_frames(int count) const {
  if (count == 1 || count == spec_.frames) return *this;
  require(spec_.frames == 1, "{} already has {} frames", spec_.name, spec_.frames);
  const std::lock_guard lock(variants_->mutex);
  return variants_->by_frames.try_emplace({this, count}, *this, count).first->second;
}

const Environment& Environment::with_options(const Choices& options) const {
  const auto has_it = [&](const auto& option) {
    return spec_.options.contains(option.first) && spec_.options.at(option.first) == option.second;
  };
  if (std::all_of(options.begin(), options.end(), has_it)) return *this;
  const std::lock_guard lock(variants_->mutex);
  std::shared_ptr<Environment>& variant = variants_->by_options[options];
  if (variant) return *variant;

  Fields fields({{spec_.options}, {options, spec_.name}});
  std::shared_ptr<Environment> made = remake(fields);
  require(made != nullptr, "{} has no options", spec_.name);
  const Environment &before = unwrapped(), &after = made->unwrapped();
  require(typeid(after) == typeid(before), "{} must override remake() to have options", spec_.name);
  require(fields.conflict().empty(), "{}: {}", spec_.name, fields.conflict());
  std::vector<std::string> names;
  for (const Field& field : fields.list()) names.push_back(field.name);
  made->spec_.options.insert(spec_.options.begin(), spec_.options.end());
  for (const auto& [typed, value] : options) {
    const std::string name = fields.contains(typed) ? typed : setting_name(typed);
    require(fields.contains(name), "{} has no option \"{}\". It has: {}", spec_.name, typed,
            join(names));
    made->spec_.options[name] = fields[name].value;
  }
  variant = std::move(made);
  return *variant;
}

}  // namespace tapewalk
