#include "apps/run/resolve.hpp"

#include "apps/run/migrations.hpp"
#include "base/text.hpp"
#include "rl/training/defaults.hpp"

namespace tapewalk {
namespace {

// plan_of(request) visits the settings of one run, with the request's base and flags as its last
// two sources. list_known() gives every setting that the command has, which takes a while.
template <class PlanOf, class ListKnown>
auto resolve(const char* command, const std::vector<Request>& requests, const PlanOf& plan_of,
             const ListKnown& list_known) {
  std::vector<KnownSetting> known;
  std::map<std::string, std::string>
      unused;  // Why each setting has done nothing so far, or else "".
  const auto read = [&](const Request& request) {
    auto plan = plan_of(request);
    const int flags = static_cast<int>(plan.sources().size()) - 1;
    for (int source = request.is_preset ? flags : flags - 1; source <= flags; ++source) {
      const Choices& given = plan.sources()[source].choices;
      for (const auto& [name, value] : given) {
        const std::string typed = plan.name_in(source, name);
        if (!plan.contains(name) && known.empty()) known = list_known();
        const std::string reason =
            plan.contains(name) ? plan[name].no_effect : what_it_needs(name, typed, known, command);
        unused.emplace(typed, reason);
        if (reason.empty() || is_record_of_a_run(given)) unused[typed].clear();
      }
    }
    return plan.settings;
  };
  std::vector<decltype(read(requests[0]))> all;
  all.reserve(requests.size());
  for (const Request& request : requests) all.push_back(read(request));
  if (std::ranges::all_of(unused, [](const auto& each) { return each.second.empty(); })) return all;

  try {  // A file is not at fault for a setting that only the flags have taken out of use.
    read({{}, requests[0].base, requests[0].is_preset});
  } catch (const Error&) {  // The file needs the flags, so the complaint stands.
  }
  for (const auto& [typed, reason] : unused) {
    require(reason.empty(), "{} has no effect on this run: {}", typed, reason);
  }
  return all;
}

Plan training_plan(const Request& request, const Catalog& catalog, const Networks& networks,
                   const Parts& parts) {
  require(!is_of_reasoning(request.base.choices),
          "{} holds the settings of a run of `reason`, so give it to that command",
          request.base.label);
  std::vector<Fields::Source> sources{request.base, {request.flags}};
  Choices& base = sources[0].choices;
  if (request.is_preset && networks.any()) base["network"] = "own";

  // The environment and the algorithm come first, since they select the settings.
  std::vector<Fields::Source> selection = sources;
  for (Fields::Source& source : selection) {
    std::erase_if(source.choices,
                  [](const auto& c) { return c.first != "env" && c.first != "algo"; });
  }
  Plan selected({.env = catalog.front()->spec().name, .parts = parts}, selection);

  // What a file says of another environment or algorithm than the flags name is not for this one.
  const auto differs = [&](const char* name) {
    return base.contains(name) && folded(base.at(name)) != folded(selected[name].value);
  };
  if (differs("env")) std::erase_if(base, [](auto& c) { return c.first.starts_with("env."); });
  if (differs("algo")) {
    for (const char* name : {"baseline", "lambda"}) base.erase(name);
  }

  // The observations and the kind of network have a say in the defaults too.
  Plan given(default_settings("", selected.settings.algo, parts), sources);
  given.settings.env = selected.settings.env;
  const EnvironmentSpec& spec = *with_context(given.name_in(given["env"].source, "env"), [&] {
    return &find_environment(given.settings.env, catalog, given.settings.env_options).spec();
  });
  if (is_record_of_a_run(base) && !differs("env") && upgrade_images(base, spec)) {
    return training_plan({request.flags, sources[0]}, catalog, networks, parts);
  }
  std::optional<Network> network;
  if (networks.any()) network = Network::own;
  if (given.contains("network") && given["network"].source >= 0) network = given.settings.network;
  Plan plan(default_settings(spec, selected.settings.algo, parts, network), sources);
  plan.settings.env = spec.name;
  plan.settings.env_options = spec.options;
  require(plan.settings.network != Network::own || networks.any(),
          "--network own: this program has no networks of its own. Use the one that has");
  plan.check(*with_context(plan.name_in(plan["frames"].source, "frames"),
                           [&] { return &environment_of(plan.settings, catalog).spec(); }),
             networks);
  return plan;
}

}  // namespace

Choices Request::given() const {
  Choices all = flags;
  all.insert(base.choices.begin(), base.choices.end());
  return all;
}

std::vector<Settings> resolve_training(const std::vector<Request>& requests, const Catalog& catalog,
                                       const Networks& networks, const Parts& parts) {
  const auto plan_of = [&](const Request& request) {
    return training_plan(request, catalog, networks, parts);
  };
  return resolve("train", requests, plan_of, [&] { return known_settings(parts); });
}

std::vector<ReasoningSettings> resolve_reasoning(const std::vector<Request>& requests,
                                                 const std::vector<TokenTaskKind>& own) {
  const auto plan_of = [&](const Request& request) {
    require(!request.base.choices.contains("env"), "{} holds the settings of a run of `train`",
            request.base.label);
    return ReasoningPlan({request.base, {request.flags}}, own);
  };
  return resolve("reason", requests, plan_of, [&] { return known_reasoning_settings(own); });
}

std::vector<KnownSetting> known_reasoning_settings(const std::vector<TokenTaskKind>& own) {
  const std::vector<TokenTaskKind> tasks = with_built_in_tasks(own);
  std::vector<KnownSetting> known;
  for (const TokenTaskKind& kind : tasks) {
    Fields its_own;
    kind.make()->visit(its_own);
    const Fields all = fields_of({.tasks = tasks, .task_name = kind.name});
    for (const Field& field : all.list()) {
      auto found = std::ranges::find(known, field.name, [](auto& each) { return each.field.name; });
      if (found == known.end()) found = known.insert(found, {field});
      if (its_own.contains(field.name)) found->owners.push_back("--task " + kind.name);
    }
  }
  return known;
}

bool is_record_of_a_run(const Choices& choices) {
  const std::array always{"env",  "algo",    "seed", "network",   "hidden", "activation",
                          "init", "log_std", "lr",   "critic_lr", "anneal", "normalize_actions"};
  return std::ranges::all_of(always, [&](const char* name) { return choices.contains(name); });
}

bool is_of_reasoning(const Choices& stored) {
  return stored.contains("task") && stored.contains("grpo_steps") && !stored.contains("env");
}

}  // namespace tapewalk
