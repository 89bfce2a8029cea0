#pragma once

#include <cstdio>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/files.hpp"
#include "base/metrics.hpp"

namespace tapewalk {

// A CSV file of numbers that grows at its end, and can be cut back to where a checkpoint left it.
// A failed write throws a Failure.
class Log {
 public:
  using Notes = std::map<std::string, std::string>;  // What a checkpoint keeps for it.

  // Every row begins with `first_columns`. Nothing is written before open().
  Log(Path path, std::vector<std::string> first_columns);

  // Checks that the file still has the rows that `stored` speak of, however it has been saved
  // since.
  void go_on_from(const Notes& stored);
  void read_back(std::int64_t rows);  // The same without the check of their numbers.
  Notes notes() const;

  // Leaves the file with just those rows, spelled as they were first written.
  void open();

  // A metric that has no column yet adds one. A column whose metric is not given stays empty.
  void add(std::initializer_list<double> first, const Metrics& more = {});

  void flush();           // Lets a reader see all the rows.
  void sync(Notes& all);  // Waits for the disk, and adds this log's notes.

 private:
  std::string header() const;
  std::string note(const char* what) const;
  void spell(std::span<const double> row);
  void rewrite();
  void append_from(std::int64_t length);
  [[noreturn]] void give_up() const;

  Path path_;
  std::vector<std::string> columns_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::vector<double> row_;
  std::string line_;
  std::int64_t rows_ = 0, bytes_ = 0;
  std::uint64_t checksum_ = 0;
  bool is_as_written_ = false;
};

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
