#pragma once

#include <string>
#include <vector>

namespace tapewalk {

// Text in rows, the first of which is the header.
struct Table {
  std::vector<std::vector<std::string>> rows;

  std::string to_text() const;
  std::string to_csv() const;
  std::string to_html() const;
};

// Text that stays text inside HTML or SVG.
std::string escaped(std::string_view text);

// A paragraph broken into lines for a terminal.
std::string wrapped_text(std::string text);

// A number for people, to about four digits: 0.01234, 12.34, 1,235, 1,234,567.
std::string readable(double value);

}  // namespace tapewalk
