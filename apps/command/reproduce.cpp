#include "apps/command/commands.hpp"
#include "apps/report/page.hpp"
#include "apps/run/folder.hpp"
#include "base/text.hpp"
#include "lab/experiments.hpp"

namespace tapewalk {
namespace {

struct Experiment {
  const char *name, *title;
  Reproduction (*run)(const Random&);
};

constexpr Experiment experiments[] = {
    {"figure-2.5", "Sutton and Barto's figure 2.5: the gradient bandit", gradient_bandit},
    {"figure-13.1", "Sutton and Barto's figure 13.1: the short corridor", corridor_step_sizes},
    {"figure-13.2", "Sutton and Barto's figure 13.2: with a baseline", corridor_with_baseline},
    {"cs285", "Berkeley CS285's first policy-gradient experiment", cs285_homework},
    {"tutorial", "The tutorial job, with and without its broadcast", tutorial_job},
};

}  // namespace

Status reproduce_command(const Program& program, const ReproduceFlags& flags) {
  std::vector<std::string> names;
  for (const Experiment& each : experiments) {
    names.emplace_back(each.name);
    if (flags.name.empty()) fmt::print("{:<13}{}\n", each.name, each.title);
  }
  if (flags.name.empty()) return succeeded;

  const Experiment& experiment = experiments[index_of_name(flags.name, names)];
  const OutputFolder folder = OutputFolder::create(flags.out, experiment.name);
  fmt::print(stderr, "Running: {}\n", experiment.title);
  const Reproduction result = experiment.run(Random(flags.seed));

  Table table{{{"figure", "ours", "known"}}};
  for (const auto& [what, ours, known] : result.figures) {
    table.rows.push_back({what, readable(ours), known});
  }
  Page page(experiment.title);
  page.chart("figure", LineChart{experiment.title, result.x_label, result.y_label, result.curves});
  page.paragraph(result.note);
  page.table(table);
  page.heading("To run it again");
  page.command(program.command());
  page.write(folder.path());
  fmt::print("{}\n{}\nFiles: {} (open report.html in a browser)\n", table.to_text(),
             wrapped_text(result.note), folder.path().string());
  return succeeded;
}

}  // namespace tapewalk
