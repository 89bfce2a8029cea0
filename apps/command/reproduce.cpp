#include <mutex>
#include <nlohmann/json.hpp>

#include "apps/command/commands.hpp"
#include "apps/command/terminal.hpp"
#include "base/text.hpp"
#include "lab/homework.hpp"

namespace tapewalk {
namespace {

struct Experiment {
  const char *name, *title;
  std::vector<Reproduction> (*run)(const Program&, const Random&);
};

template <Reproduction (*Run)(const Random&)>
std::vector<Reproduction> one_plot(const Program& /*program*/, const Random& random) {
  return {Run(random)};
}

std::vector<Reproduction> whole_homework(const Program& program, const Random& random) {
  std::mutex mutex;
  ProgressDisplay display;
  return cs285_homework(program.catalog, random, [&](int finished, int count) {
    const std::lock_guard lock(mutex);
    display.show(1.0 * finished / count,
                 [&] { return fmt::format("{} of {} runs, the longest first", finished, count); });
  });
}

std::string csv_of(const Reproduction& result) {
  Table table{{{"curve", result.x_label, result.y_label, "low", "high"}}};
  for (const Curve& curve : result.curves) {
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      const auto cell = [i](const Sample& all) {
        return all.empty() ? "" : fmt::format("{}", all[i]);
      };
      table.rows.push_back(
          {curve.name, cell(curve.x), cell(curve.y), cell(curve.low), cell(curve.high)});
    }
  }
  return table.to_csv();
}

constexpr Experiment experiments[] = {
    {"figure-2.5", "Sutton and Barto's figure 2.5: the gradient bandit", one_plot<gradient_bandit>},
    {"figure-6.5", "Sutton and Barto's figure 6.5: maximization bias", one_plot<maximization_bias>},
    {"example-6.6", "Sutton and Barto's example 6.6: the cliff", one_plot<cliff_walk>},
    {"figure-13.1", "Sutton and Barto's figure 13.1: the short corridor",
     one_plot<corridor_step_sizes>},
    {"figure-13.2", "Sutton and Barto's figure 13.2: with a baseline",
     one_plot<corridor_with_baseline>},
    {"cs285", "Berkeley CS285's policy-gradient homework, spring 2026", whole_homework},
    {"tutorial", "The tutorial job, with and without its broadcast", one_plot<tutorial_job>},
};

}  // namespace

Status reproduce_command(const Program& program, const Flags& flags) {
  std::vector<std::string> names;
  for (const Experiment& each : experiments) {
    names.emplace_back(each.name);
    if (flags.experiment.empty()) fmt::print("{:<13}{}\n", each.name, each.title);
  }
  if (flags.experiment.empty()) return succeeded;

  const Experiment& experiment = experiments[index_of_name(flags.experiment, names)];
  const OutputFolder folder(flags.out, experiment.name);
  fmt::print(stderr, "Running: {}\n", experiment.title);
  Page page(experiment.title);
  for (const Reproduction& result : experiment.run(program, Random(flags.seed))) {
    if (!result.title.empty()) page.heading(result.title);
    if (!result.curves.empty()) {
      page.chart(result.name, LineChart{result.title.empty() ? experiment.title : result.title,
                                        result.x_label, result.y_label, result.curves});
      write_file(folder / (result.name + ".csv"), csv_of(result));
    }
    Table table{{{"figure", "ours", "known"}}};
    for (const auto& [what, ours, known] : result.figures) {
      table.rows.push_back({what, readable(ours), known});
    }
    if (!result.figures.empty()) page.table(table);
    page.paragraph(result.note);
  }
  return publish(program, flags, page, {}, folder.path());
}

}  // namespace tapewalk
