#pragma once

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
  void table(const Table& table);
  void highlights(const std::vector<std::pair<std::string, std::string>>& labels_and_values);

  // These two sit side by side where there is room. A chart is also saved as `name`.svg.
  void chart(const std::string& name, const std::string& svg);
  void replay(const std::string& title, const Replay& replay);

  void write(const Path& folder) const;

 private:
  std::string title_, body_;
  std::vector<std::pair<std::string, std::string>> charts_;
};

}  // namespace tapewalk
