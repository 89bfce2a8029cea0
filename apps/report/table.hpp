#pragma once

#include <string>
#include <vector>

namespace tapewalk {

// Text in rows, the first of which is the header.
struct Table {
  std::vector<std::vector<std::string>> rows;

  // Or a cell at a time, into the last row. A column that is not there yet is added.
  void start_row();
  void set(const std::string& column, const std::string& cell);

  std::string to_text() const;
  std::string to_csv() const;
  std::string to_html() const;
};

// Terms, each with what it means: what stands under a table to explain its columns.
using Glossary = std::vector<std::pair<std::string, std::string>>;
std::string glossary_text(const Glossary& glossary);

// Text that stays text inside HTML or SVG.
std::string escaped(std::string_view text);

// A paragraph broken into lines at its spaces.
std::string wrapped_text(std::string text, std::size_t letters = 90);

// A number for people, to about four digits: 0.01234, 12.34, 1,235, 1,234,567.
std::string readable(double value);

// "1 episode", "1,200 episodes"
std::string counted(double count, const std::string& noun);

// "40 s", "12 min", "3 h 05 min"
std::string readable_time(double seconds);

}  // namespace tapewalk
