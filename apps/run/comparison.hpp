#pragma once

// Many run folders in, one table out. Runs that differ only in their seed are one setting.

#include "apps/report/page.hpp"
#include "apps/run/config.hpp"

namespace tapewalk {

// What a run is scored by.
enum class Metric {
  evaluation,  // Its evaluation; for runs without one, as `recent`.
  recent,      // The mean of its last 20 training episodes.
  average,     // The mean height of its learning curve, which rewards learning early.
};

class Comparison {
 public:
  // Each folder holds a run that is over.
  Comparison(const std::vector<Path>& folders, Metric metric);

  std::string to_text() const;

  // summary.csv, report.html and the charts. `command` is the one that made them.
  void write(const Path& folder, const std::string& command) const;

  struct Setting {
    Settings settings;
    Choices varied{};  // What sets it apart from the others.
    std::string label{};
    int diverged = 0;
    Sample scores{};          // By seed. A run that diverged gets the lowest score of any run.
    Sample steps_to_solve{};  // Of the runs that did.
    std::map<std::string, std::vector<Curve>> curves{};
    double score = 0;  // The interquartile mean.
    Interval interval{};
  };
  const std::vector<Setting>& settings() const { return settings_; }

 private:
  void name_settings();
  void score_settings();
  std::string method() const;
  Table scores_table() const;
  Table contests_table() const;
  Table csv_table() const;

  std::vector<Setting> settings_;
  Metric metric_;
};

}  // namespace tapewalk
