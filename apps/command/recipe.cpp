#include "apps/command/recipe.hpp"

#include <cmath>
#include <set>

#include "apps/run/reasoning_run.hpp"

namespace tapewalk {
namespace {

// measure(numbers) adds to them.
Sample finite_numbers_of(const std::function<void(Sample&)>& measure) {
  Sample numbers;
  try {
    measure(numbers);
  } catch (...) {
    numbers.push_back(0);  // The runs themselves will say what went wrong.
  }
  std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
  return numbers;
}

void add_losses(const Metrics& metrics, Sample& numbers) {
  metrics.for_each([&](const std::string& name, double value) {
    if (name.ends_with("loss") || name == "entropy" || name == "gradient_norm") {
      numbers.push_back(value);
    }
  });
}

Sample first_updates_of(Trainer& trainer) {
  return finite_numbers_of([&](Sample& numbers) {
    for (int i = 0; i < 2 && !trainer.is_done(); ++i) {
      add_losses(trainer.update(), numbers);
      numbers.push_back(trainer.steps());
      numbers.push_back(0);
      for (const Real reward : trainer.batch().rewards) numbers.back() += reward;
      numbers.push_back(0);
      for (const Episode& each : trainer.batch().finished) numbers.back() += each.total_reward;
    }
  });
}

// An untrained model may earn no reward at all, so the examples are scored too.
Sample first_updates_of(Reasoner& reasoner) {
  return finite_numbers_of([&](Sample& numbers) {
    for (int i = 0; i < 2; ++i) add_losses(reasoner.imitate(), numbers);
    add_losses(reasoner.grpo_step(), numbers);
    Random random;
    for (int i = 0; i < 10; ++i) {
      const std::string prompt = reasoner.task.prompt(random);
      numbers.push_back(reasoner.task.reward(prompt, reasoner.task.example(prompt, random)));
    }
  });
}

Recipe training_recipe(const Program& program, const Settings& settings) {
  const auto seeded = [settings](std::int64_t seed) {
    Settings one = settings;
    one.seed = seed;
    one.threads = 1;
    return one;
  };
  const Environment* environment = &environment_of(settings, program.catalog);
  const RunOptions options = program.run_options(settings);
  return {"train",
          choices_of(settings),
          settings.threads,
          options,
          [=] {
            Trainer trainer(*environment, seeded(0), options.networks);
            return first_updates_of(trainer);
          },
          [=](std::int64_t seed) { return config_json(seeded(seed)); },
          [=](std::int64_t seed, const RunOptions& how) {
            return train(*environment, seeded(seed), how);
          }};
}

// Each run makes a task of its own.
Recipe reasoning_recipe(const Program& program, const ReasoningSettings& settings) {
  const auto seeded = [&program, choices = choices_of(settings)](std::int64_t seed) {
    ReasoningSettings one = reasoning_settings(choices, program.extensions.tasks);
    one.seed = seed;
    one.threads = 1;
    return one;
  };
  return {"reason",
          choices_of(settings),
          settings.threads,
          {.program = program.path()},
          [=] {
            Reasoner reasoner(seeded(0));
            return first_updates_of(reasoner);
          },
          [=](std::int64_t seed) { return config_json(fields_of(seeded(seed))); },
          [=](std::int64_t seed, const RunOptions& how) {
            const ReasoningOutcome outcome = reason(seeded(seed), how);
            require(!outcome.is_task_at_fault, "{}", outcome.summary.failure);
            return outcome.summary;
          }};
}

// Whether it gives a setting that only `reason` has, such as --task.
bool asks_for_reasoning(const Program& program, const Request& request) {
  Choices given = request.flags;
  if (!request.config.empty()) given.merge(read_choices(request.config));
  if (given.contains("env") && !given.contains("task")) return false;
  for (const KnownSetting& each : known_settings(program.extensions.parts())) {
    given.erase(each.field.name);
  }
  return std::ranges::any_of(known_reasoning_settings(program.extensions.tasks),
                             [&](const auto& each) { return given.contains(each.field.name); });
}

}  // namespace

std::vector<Recipe> recipes_for(const Program& program, std::vector<Request> requests) {
  const Extensions& own = program.extensions;
  std::vector<Recipe> recipes;
  if (asks_for_reasoning(program, requests[0])) {
    for (const ReasoningSettings& settings : resolve_reasoning(requests, own.tasks)) {
      recipes.push_back(reasoning_recipe(program, settings));
    }
    return recipes;
  }
  for (Request& request : requests) request = program.with_start(request);
  std::set<std::tuple<std::string, Choices, Network>> checked;
  for (const Settings& settings :
       resolve_all(requests, program.catalog, own.networks, own.parts())) {
    if (checked.emplace(settings.env, settings.env_options, settings.network).second) {
      check_before_training(program, settings);
    }
    recipes.push_back(training_recipe(program, settings));
  }
  return recipes;
}

}  // namespace tapewalk
