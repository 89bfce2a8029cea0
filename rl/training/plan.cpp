#include "rl/training/plan.hpp"

#include "base/text.hpp"

namespace tapewalk {
namespace {

std::vector<Fields::Source> after(const Choices& own, std::vector<Fields::Source> changes) {
  changes.insert(changes.begin(), {own});
  return changes;
}

// Adds the settings of a run. One that `outer` does not have is the owner's.
void add_known(std::vector<KnownSetting>& known, const Plan& plan, const Plan* outer,
               const std::string& owner) {
  for (const Field& field : plan.list()) {
    if (outer != nullptr && outer->contains(field.name)) continue;
    auto found = std::ranges::find_if(
        known, [&](const KnownSetting& each) { return each.field.name == field.name; });
    if (found == known.end()) found = known.insert(found, {field});
    if (std::ranges::count(found->owners, owner) == 0) found->owners.push_back(owner);
  }
}

}  // namespace

Plan::Plan(const Settings& start, const std::vector<Source>& changes)
    : Fields(after(start.own, changes)), settings(start), parts(start.parts.with_built_ins()) {
  add({"env", "The environment; `tapewalk envs` lists them", Field::Kind::text, "ID", settings.env},
      [&](const std::string& text) { return settings.env = text; });
  visit_algorithm();
  settings.visit(*this);
  const std::size_t first_own = list().size();
  make_learner = settings.algo.declare(*this);
  require(sampling.rollout > 0 || sampling.quota.episodes > 0,
          "{} asks for batches of neither rollouts nor episodes", settings.algo.name);
  make_optimizer = choose("optimizer", settings.optimizer, parts.optimizers, "Of every network");
  if (!make_distribution) visit_distribution();
  keep_own_settings(first_own);
  for (const std::string& name : left_out_) {
    remove(name);
    std::erase(choosers, name);
  }

  for (const Source& source : changes) {
    for (const auto& [typed, value] : source.choices) {
      const std::string name = setting_name(typed);
      if (name.starts_with("env.")) settings.env_options[name.substr(4)] = value;
    }
  }
  for (const auto& option : settings.env_options) {
    add({"env." + option.first, "An option of the environment", Field::Kind::text, "", ""},
        [&](const std::string& /*text*/) { return option.second; });
  }
}

void Plan::visit_algorithm() {
  std::vector<Algorithm> all = parts.algorithms;
  if (std::ranges::count(all, settings.algo) == 0) all.push_back(settings.algo);
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Algorithm& each : all) names.emplace_back(each.name);
  std::string name = settings.algo.name;
  choice("algo", name, names, "The algorithm");
  if (name != settings.algo.name) settings.algo = all[index_of_name(name, names)];
}

void Plan::visit_distribution() {
  const std::size_t first_of_distribution = list().size();
  make_distribution = choose("distribution", settings.distribution, parts.distributions,
                             "Of the actions; the standard one is categorical or Gaussian");
  (*this)["distribution"].is_stored = settings.distribution != "standard";
  for (std::size_t i = first_of_distribution; i < list().size(); ++i) {
    if (list()[i].is_stored) distribution_settings[list()[i].name] = list()[i].value;
  }
}

void Plan::act_with(const std::vector<std::string>& names, DistributionKind::Maker maker) {
  make_distribution = std::move(maker);
  distribution_settings["algo"] = settings.algo.name;
  for (const std::string& name : names) distribution_settings[name] = (*this)[name].value;
}

void Plan::leave_out(const std::vector<std::string>& names) {
  left_out_.insert(left_out_.end(), names.begin(), names.end());
}

void Plan::needs(std::string what, bool (*test)(const EnvironmentSpec&)) {
  needed_spaces_ = std::move(what);
  accepts_ = test;
}

// Only what was set is kept, so that the rest goes on following the defaults of its part.
void Plan::keep_own_settings(std::size_t first) {
  settings.own.clear();
  for (std::size_t i = first; i < list().size(); ++i) {
    const Field& field = list()[i];
    if (field.source < 0 || field.name == "optimizer" || field.name == "distribution") continue;
    for (const auto& [typed, value] : sources()[field.source].choices) {
      if (setting_name(typed) == field.name) settings.own[field.name] = value;
    }
  }
}

void Plan::check(const EnvironmentSpec& environment, const Networks& networks) {
  check_spaces(environment);
  require(conflict().empty(), "{}", conflict());
  check_network(environment);
  check_batch(environment);

  const ActionSpace& space = environment.actions;
  bool has_range = false;
  for (int i = 0; i < space.numbers(); ++i) has_range |= space.has_limits(i);
  note_effect("log_std", space.is_continuous, "continuous actions");
  note_effect("normalize_actions", has_range, "continuous actions with limits");
  note_effect("normalize_observations", environment.cells == 0, "observations that are no cell");

  const bool has_critic = contains("critic_lr") && (*this)["critic_lr"].no_effect.empty();
  const bool has_mlp =
      settings.network != Network::own || !networks.policy || (has_critic && !networks.critic);
  for (const char* name : {"hidden", "activation", "init"}) {
    note_effect(name, has_mlp, "--network mlp, in place of this program's own network");
  }
  note_effect("activation", settings.has_dense_layer(), "a hidden layer that is no LSTM");
}

void Plan::note_effect(const std::string& name, bool has_effect, const std::string& needed) {
  if (contains(name)) (*this)[name].needs(has_effect, needed);
}

void Plan::check_spaces(const EnvironmentSpec& environment) const {
  if (accepts(environment)) return;
  std::vector<std::string> others;
  for (const Algorithm& algo : parts.algorithms) {
    if (Plan({.algo = algo, .parts = settings.parts}).accepts(environment)) {
      others.emplace_back(algo.name);
    }
  }
  fail("--algo {} needs {}, and {} does not have that. These would do: {}", settings.algo.name,
       needed_spaces_, environment.name, join(others));
}

void Plan::check_memory(int state_size, const char* what) const {
  require(state_size == 0 || allows_memory,
          "{} has memory, which --algo {} cannot learn. Use reinforce, a2c or ppo, or give it the "
          "last few observations with --frames",
          what, settings.algo.name);
}

void Plan::check_network(const EnvironmentSpec& environment) const {
  if (settings.network == Network::lstm) {
    check_memory(1, "--network lstm");
    require(!settings.hidden.empty(), "--network lstm needs a --hidden layer to be the LSTM");
  }
  if (settings.network != Network::cnn) return;
  require(allows_convolutions, "--algo {} cannot use --network cnn: use mlp, or --algo ppo",
          settings.algo.name);
  require(image_shape(environment).has_value(),
          "--network cnn needs observations that are images, and those of {} are not. An image is "
          "bytes with two or three axes, or other numbers with three, and then at least 5 x 5",
          environment.name);
}

void Plan::check_batch(const EnvironmentSpec& environment) const {
  const Quota& quota = sampling.quota;
  const std::int64_t rows =
      sampling.rollout > 0 ? std::int64_t{sampling.envs} * sampling.rollout
                           : quota.steps + std::int64_t{quota.episodes} * environment.time_limit;
  require(rows <= max_batch_rows(environment),
          "{} could make a batch of {} steps on {}; the limit is {}",
          sampling.rollout > 0 ? "--envs times --rollout"
          : quota.steps > 0    ? "--batch-steps"
          : quota.group > 1    ? "--groups times --group-size"
                               : "--batch-episodes",
          rows, environment.name, max_batch_rows(environment));
  require(rows > 1 || settings.normalize_advantages == Normalize::no,
          "--normalize-advantages turns a batch of one step into 0, so nothing would be learned. "
          "Make the batch larger");
}

std::string what_it_needs(const std::string& name, const std::string& typed,
                          const std::vector<KnownSetting>& known, const std::string& command) {
  std::vector<std::string> names;
  for (const auto& [field, owners] : known) {
    if (field.name == name) return "it needs " + join(owners, " or ");
    names.push_back(field.name);
  }
  fail("{} is no setting of `{}`. There are: {}", typed, command, join(names));
}

// Tries each algorithm, and with it each value of every setting that chooses a part.
std::vector<KnownSetting> known_settings(const Parts& yours) {
  std::vector<KnownSetting> known;
  const std::vector<Algorithm> algorithms = yours.with_built_ins().algorithms;
  for (const Algorithm& algo : algorithms) {
    Plan plan({.algo = algo, .parts = yours});
    add_known(known, plan, nullptr, fmt::format("--algo {}", algo.name));
    for (const std::string& name : plan.choosers) {
      for (const std::string& value : split(plan[name].values, '|')) {
        add_known(known, Plan(plan.settings, {{{{name, value}}}}), &plan,
                  fmt::format("{} {}", Field::flag_of(name), value));
      }
    }
  }
  for (KnownSetting& each : known) {
    if (each.owners.size() == algorithms.size()) each.owners.clear();
  }
  return known;
}

}  // namespace tapewalk
