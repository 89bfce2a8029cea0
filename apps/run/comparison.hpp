#pragma once

// Run folders in, a score for each setting and a verdict for each pair out.

#include <limits>
#include <memory>

#include "apps/report/page.hpp"
#include "apps/run/config.hpp"
#include "apps/run/history.hpp"
#include "apps/run/summary.hpp"

namespace tapewalk {

struct StoredRun {
  Path folder;
  Choices choices{};  // Every setting that had a say in it, but the seed.
  std::int64_t seed = 0;
  bool is_over = false;
  Summary summary{};  // If it is over.
  History history{};
  bool is_reasoning = false;  // A run of `reason`, not of `train`.
  Choices origin{};           // See run_folder.hpp.

  // What it can be scored by, under the names that --metric takes.
  std::map<std::string, double> figures{};

  std::string problem() const { return choices.at(is_reasoning ? "task" : "env"); }
  bool has_failed() const { return !summary.failure.empty(); }
};
using StoredRuns = std::vector<std::shared_ptr<const StoredRun>>;

// Throws if the run is over and its logs do not hold all that its summary speaks of.
std::shared_ptr<const StoredRun> read_run(const Path& folder);

// The score of a run that failed, or has nothing to be scored by. It is below every other.
inline constexpr double no_score = -std::numeric_limits<double>::infinity();

// The one figure that scores every run of a comparison.
struct Measure {
  std::string figure, description;
  bool is_a_return = true;  // If not, higher need not be better.

  // `name` is that of --metric. Throws if the runs do not have it.
  static Measure named(const std::string& name, StoredRuns runs);
  double of(const StoredRun& run) const;
};

struct Comparison {
  // With `pools_origins`, runs of different code or starting weights may share a setting.
  Comparison(const StoredRuns& runs, const std::string& metric, bool pools_origins = false);

  // Runs that differ only in their seed. One that is not over has no part in the scores.
  struct Setting {
    StoredRuns runs;  // By seed.

    // What sets it apart. Every setting has the same names here; a value is empty if it has none.
    std::vector<std::pair<std::string, std::string>> varied{};
    std::string label{};

    Sample scores{};          // Of the runs that are over, by seed.
    int failed = 0;           // How many of those are no_score.
    double score = no_score;  // Their interquartile mean. It is no_score if over a quarter failed.
    Interval interval{no_score, no_score};

    std::optional<double> solved_at{};
    Sample steps_to_solve{};  // Of the runs whose training reached that threshold.

    // Over all its runs, where one that never reached the threshold counts as taking for ever.
    std::optional<double> median_steps_to_solve() const;

    Curve curve_of(const std::string& column) const;  // Of the logs, over its seeds.
  };

  struct Verdict {
    std::size_t a, b;    // Places in `settings`; a has the higher score.
    double probability;  // That a run of a outscores a run of b.
    double p_value;      // With Holm's correction over all the verdicts.
    enum Kind { a_is_higher, b_is_higher, cannot_tell, too_few_seeds } kind;
  };

  Measure measure;
  std::vector<Setting> settings;
  // For each environment, its settings that have a run over, from the highest score down.
  std::map<std::string, std::vector<std::size_t>> rankings;
  // On each environment, for every pair of settings; past six settings, for the best one's pairs.
  std::vector<Verdict> verdicts;

  // With fewer seeds of each setting than this, no result could get a verdict.
  int seeds_needed() const;
  std::vector<std::string> columns() const;           // Of all the logs, with the returns first.
  std::string text_of(const Verdict& verdict) const;  // "A is better", and so on.
};

// grouping.cpp. The settings are sorted by their values, whatever the order of the runs. A run that
// is there twice counts once. Where one seed has two results, something differed that no hash
// covers, so there is a setting for each folder that they came from.
std::vector<Comparison::Setting> group_runs(StoredRuns runs, bool pools_origins);

// comparison_page.cpp: for people. Gives the scores and verdicts as text too.
std::string add_comparison(Page& page, const Comparison& comparison);

// comparison_data.cpp: for programs. Writes summary.csv, runs.csv and curves.csv.
void write_tables(const Comparison& comparison, const Path& out);
Json comparison_json(const Comparison& comparison);

}  // namespace tapewalk
