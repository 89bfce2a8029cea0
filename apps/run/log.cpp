#include "apps/run/log.hpp"

#include <fmt/compile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

#include "apps/report/table.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

constexpr std::uint64_t fnv_start = 0xcbf29ce484222325, fnv_prime = 0x100000001b3;

// A whole number in full, and any other as the shortest text that gives the same float.
char* spell_number(char* text, double value) {
  if (std::abs(value) >= 1 && std::abs(value) < 1e15 && value == std::floor(value)) {
    return fmt::format_to(text, FMT_COMPILE("{}"), static_cast<std::int64_t>(value));
  }
  return fmt::format_to(text, FMT_COMPILE("{}"), static_cast<float>(value));
}

}  // namespace

Log::Log(Path path, std::vector<std::string> first_columns)
    : path_(std::move(path)), columns_(std::move(first_columns)), checksum_(fnv_start) {}

std::string Log::header() const { return Table{{columns_}}.to_csv(); }

std::string Log::note(const char* what) const {
  return fmt::format("{}_csv_{}", path_.stem().string(), what);
}

// Puts the row into line_, and counts it. The checksum (FNV-1a) takes in only the cells that are
// filled, so a column that is added later does not change it.
void Log::spell(std::span<const double> row) {
  line_.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (i < row.size() && !std::isnan(row[i])) {
      char text[32];
      const std::string_view cell(text, spell_number(text, row[i]));
      line_ += cell;
      for (const char c : cell) checksum_ = (checksum_ ^ c) * fnv_prime;
      checksum_ = (checksum_ ^ (128 + i)) * fnv_prime;
    }
    line_ += ',';
  }
  line_.back() = '\n';
  bytes_ += std::ssize(line_);
  ++rows_;
}

void Log::go_on_from(const Notes& stored) {
  if (!stored.contains(note("rows"))) return;  // The log is newer than the checkpoint.
  read_back(parse_whole_number(stored.at(note("rows")), 0, 1e18));
  require(stored.at(note("checksum")) == std::to_string(checksum_),
          "{}: its numbers are not those that were written; a spreadsheet may have rounded them. "
          "Put the original back, or start a new run from this one with --from",
          path_.string());
}

void Log::read_back(std::int64_t rows) {
  if (rows == 0) return;
  LogReader reader(path_);
  const std::vector<std::string> first_columns = std::exchange(columns_, reader.columns());
  is_as_written_ = reader.text() == header();
  bytes_ = std::ssize(header());
  while (rows_ < rows && reader.next()) {
    spell(reader.row());
    is_as_written_ &= reader.text() == line_;
  }
  require(rows_ == rows,
          "{} is missing or cut short: it has {} rows, and the checkpoint expects {}",
          path_.string(), rows_, rows);
  require(std::ranges::mismatch(first_columns, columns_).in1 == first_columns.end(),
          "{}: its columns have been changed. They must begin with {}", path_.string(),
          join(first_columns));
}

Log::Notes Log::notes() const {
  return {{note("rows"), std::to_string(rows_)},
          {note("bytes"), std::to_string(bytes_)},
          {note("checksum"), std::to_string(checksum_)}};
}

void Log::open() { is_as_written_ ? append_from(bytes_) : rewrite(); }

// Writes the rows so far again, under today's columns.
void Log::rewrite() {
  std::string text = header();
  const std::int64_t rows = std::exchange(rows_, 0);
  checksum_ = fnv_start;
  if (rows > 0) {
    flush();
    for (LogReader reader(path_); rows_ < rows; text += line_) {
      if (!reader.next()) throw Failure(path_.string() + " was cut short while in use");
      spell(reader.row());
    }
  }
  write_file(path_, text, rows > 0 ? Durable::yes : Durable::no);
  append_from(std::ssize(text));
}

void Log::append_from(std::int64_t length) {
  file_.reset(std::fopen(path_.c_str(), "ab"));
  if (!file_ || ftruncate(fileno(file_.get()), length) != 0) give_up();
  bytes_ = length;
}

void Log::add(std::initializer_list<double> first, const Metrics& more) {
  const std::size_t width = columns_.size();
  row_.assign(first);
  more.for_each([&](const std::string& name, double value) {
    const std::size_t place = std::ranges::find(columns_, folded(name)) - columns_.begin();
    if (place == columns_.size()) columns_.push_back(folded(name));
    require(place >= first.size(), "a metric cannot be named \"{}\": {} has that column already",
            name, path_.native());
    row_.resize(columns_.size(), NAN);
    row_[place] = value;
  });
  for (double& value : row_) value += 0.0;  // Makes 0 of -0, as a spreadsheet would.
  if (columns_.size() > width) rewrite();
  spell(row_);
  if (std::fwrite(line_.data(), 1, line_.size(), file_.get()) != line_.size()) give_up();
}

void Log::flush() {
  if (file_ && std::fflush(file_.get()) != 0) give_up();
}

void Log::sync(Notes& all) {
  flush();
  if (fsync(fileno(file_.get())) != 0) give_up();
  all.merge(notes());
}

void Log::give_up() const {
  throw Failure(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

}  // namespace tapewalk
