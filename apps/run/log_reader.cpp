#include <algorithm>
#include <cmath>

#include "apps/run/log.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// Between quotes a separator is part of the cell, and two quotes stand for one.
void split_cells(std::string_view line, char separator, std::vector<std::string>& cells) {
  cells.assign(1, "");
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      is_quoted = !is_quoted;
      if (is_quoted && i > 0 && line[i - 1] == '"') cells.back() += '"';
    } else if (line[i] == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
}

}  // namespace

LogReader::LogReader(Path path, bool is_growing)
    : path_(std::move(path)), file_(path_, std::ios::binary), is_growing_(is_growing) {
  require(read_cells(), "{} is missing or cut short: it has no header", path_.string());
  require(text_.find('\0') == std::string::npos,
          "{} is not UTF-8 text; if it is UTF-16, save it again as UTF-8", path_.string());
  require(trimmed(text_).find('\r') == std::string::npos,
          "{} ends its lines with CR alone; save it again with LF or CRLF", path_.string());
  for (const std::string& cell : cells_) {
    columns_.push_back(folded(cell.starts_with('\'') ? cell.substr(1) : cell));
  }
  row_.resize(columns_.size());
}

std::size_t LogReader::column(const std::string& name) const {
  const auto found = std::ranges::find(columns_, name);
  require(found != columns_.end(), "{} has no column \"{}\" in its first line", path_.string(),
          name);
  return found - columns_.begin();
}

// Passes over empty rows. The header's first separator is that of the whole file.
bool LogReader::read_cells() {
  text_.clear();
  while (std::getline(file_, line_)) {
    if (is_growing_ && file_.eof()) break;
    text_.append(line_).append(file_.eof() ? "" : "\n");
    if (++lines_read_ == 1 && line_.starts_with("\xef\xbb\xbf")) line_.erase(0, 3);
    if (line_.find_first_not_of(",;\t\r\" ") == std::string::npos) continue;
    if (separator_ == 0) {
      const std::size_t first = line_.find_first_of(",;\t");
      separator_ = first == std::string::npos ? ',' : line_[first];
    }
    split_cells(line_, separator_, cells_);
    // A spreadsheet may add empty columns at the end.
    while (cells_.size() > std::max<std::size_t>(columns_.size(), 1) &&
           trimmed(cells_.back()).empty()) {
      cells_.pop_back();
    }
    return true;
  }
  return false;
}

bool LogReader::next() {
  if (!read_cells()) return false;
  if (cells_.size() != columns_.size()) {
    fail("{}, line {}: it has {} cells and the header has {}, so the file is cut short or damaged",
         path_.string(), lines_read_, cells_.size(), columns_.size());
  }
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (separator_ != ',') std::ranges::replace(cells_[i], ',', '.');
    const std::optional<double> value = trimmed(cells_[i]).empty() ? NAN : to_number(cells_[i]);
    if (!value) fail("{}, line {}: \"{}\" is not a number", path_.string(), lines_read_, cells_[i]);
    row_[i] = *value;
  }
  ++rows_read_;
  const bool counts_rows = columns_[0] == "episode" || columns_[0] == "update";
  if (counts_rows && row_[0] != rows_read_) {
    fail("{}, line {}: {} {} should be here, so rows have been removed, added or sorted",
         path_.string(), lines_read_, columns_[0], rows_read_);
  }
  return true;
}

}  // namespace tapewalk
