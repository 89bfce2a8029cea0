#pragma once

#include <fstream>
#include <vector>

#include "base/files.hpp"

namespace tapewalk {

// Reads a CSV file of numbers a row at a time, also as a spreadsheet would have saved it: with a
// byte order mark, CRLF, quotes, or semicolons and decimal commas. Anything else throws an Error
// that names the line.
class LogReader {
 public:
  // Of a log that is still growing, a last row with no line end is left out.
  explicit LogReader(Path path, bool is_growing = false);

  const std::vector<std::string>& columns() const { return columns_; }  // In lower case.
  std::size_t column(const std::string& name) const;                    // Throws if there is none.

  bool next();                                             // False at the end of the file.
  const std::vector<double>& row() const { return row_; }  // An empty cell is NaN.
  std::int64_t rows_read() const { return rows_read_; }

  // The bytes that the latest row or the header took up, with its line end.
  const std::string& text() const { return text_; }

 private:
  bool read_cells();

  Path path_;
  std::ifstream file_;
  bool is_growing_;
  char separator_ = 0;
  std::string text_, line_;
  std::vector<std::string> columns_, cells_;
  std::vector<double> row_;
  std::int64_t lines_read_ = 0, rows_read_ = 0;
};

}  // namespace tapewalk
