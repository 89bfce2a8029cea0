#pragma once

#include <map>
#include <utility>

#include "apps/report/chart.hpp"
#include "apps/report/replay.hpp"
#include "apps/report/table.hpp"
#include "base/files.hpp"

namespace tapewalk {

// A report.html, built from top to bottom. Whatever it is given is shown as text, never as markup.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  void heading(const std::string& text);
  void paragraph(const std::string& text);
  void command(const std::string& text);
  void how_to_repeat(const std::string& line);            // A heading and the command, not as text.
  void table(const Table& table, Glossary columns = {});  // Explains those that it has.
  void highlights(const Glossary& labels_and_values);

  // How things stand, in a box whose colour says so too.
  enum class Tone { plain, good, bad };
  void banner(Tone tone, const std::string& title, const std::string& text);

  // Shows how far some work has come, and makes the page keep itself up to date.
  void follow(double fraction, const std::string& text);

  // Figures in a row sit side by side where there is room. A chart is also saved as `name`.svg,
  // with a number if that is taken, unless the page is following work that is not over.
  template <class Chart>
  void chart(const std::string& name, const Chart& chart) {
    figure(chart.to_html());
    if (!is_following_) keep(name, chart.to_svg());
  }
  void replay(const std::string& title, const Replay& replay) { figure(replay.to_html(title)); }

  void write(const Path& folder) const;

  // For a terminal: the words and tables since the last call.
  std::string take_text() { return std::exchange(text_, ""); }

 private:
  void figure(const std::string& html);
  void keep(std::string name, std::string svg);

  std::string title_, body_, text_;
  std::map<std::string, std::string> charts_;  // By their files' names.
  bool is_following_ = false;
};

}  // namespace tapewalk
