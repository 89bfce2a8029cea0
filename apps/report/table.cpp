#include "apps/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

bool is_number(const std::string& cell) {
  return cell.find_first_not_of("0123456789.,+-e%") == std::string::npos;
}

// Columns of numbers are set flush right.
bool holds_numbers(const Table& table, std::size_t column) {
  return std::all_of(table.rows.begin() + 1, table.rows.end(),
                     [&](const auto& row) { return is_number(row[column]); });
}

// Quoted as RFC 4180 has it. A spreadsheet would run text that starts like a formula, unless an
// apostrophe comes first.
std::string csv_cell(std::string cell) {
  if (!is_number(cell) && cell.find_first_of("=+-@\t\r") == 0) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  std::string quoted(1, '"');
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

void Table::start_row() {
  if (rows.empty()) rows.emplace_back();
  rows.emplace_back(rows[0].size());
}

void Table::set(const std::string& column, const std::string& cell) {
  const std::size_t place = std::ranges::find(rows[0], column) - rows[0].begin();
  if (place == rows[0].size()) {
    for (auto& row : rows) row.emplace_back();
    rows[0][place] = column;
  }
  rows.back()[place] = cell;
}

std::string Table::to_text() const {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row[column].size());
    const auto format = fmt::runtime(holds_numbers(*this, column) ? "{:>{}}  " : "{:<{}}  ");
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i] += fmt::format(format, rows[i][column], width);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string Table::to_csv() const {
  std::string text;
  for (const auto& row : rows) {
    for (const std::string& cell : row) text += csv_cell(cell) + ',';
    text.back() = '\n';
  }
  return text;
}

std::string Table::to_html() const {
  std::vector<const char*> classes(rows[0].size());
  for (std::size_t i = 0; i < classes.size(); ++i) {
    classes[i] = holds_numbers(*this, i) ? " class=\"number\"" : "";
  }
  std::string html = "<div class=\"table\"><table>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html += &row == &rows[0] ? fmt::format("<th{}>{}</th>", classes[i], escaped(row[i]))
                               : fmt::format("<td{} data-label=\"{}\">{}</td>", classes[i],
                                             escaped(rows[0][i]), escaped(row[i]));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string glossary_text(const Glossary& glossary) {
  std::string text;
  for (const auto& [term, meaning] : glossary) {
    text += wrapped_text(fmt::format("{}: {}", term, meaning)) + '\n';
  }
  return text;
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    const bool is_control = static_cast<unsigned char>(c) < ' ' && c != '\n';  // XML has none.
    result += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, is_control ? ' ' : c);
  }
  return result;
}

std::string wrapped_text(std::string text, std::size_t letters) {
  for (std::size_t line = 0; text.size() - line > letters;) {
    std::size_t space = text.rfind(' ', line + letters);
    if (space == std::string::npos || space < line) space = text.find(' ', line);
    if (space == std::string::npos) break;
    text[space] = '\n';
    line = space + 1;
  }
  return text;
}

std::string readable(double value) {
  if (!(std::abs(value) >= 1000 && std::abs(value) < 1e13)) {
    return fmt::format("{:.4g}", value + 0.0);
  }
  std::string text = fmt::format("{:.0f}", value);
  for (auto place = std::ssize(text) - 3; place > (value < 0); place -= 3) {
    text.insert(place, 1, ',');
  }
  return text;
}

std::string counted(double count, const std::string& noun) {
  return fmt::format("{} {}{}", readable(count), noun, count == 1 ? "" : "s");
}

std::string readable_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  const double minutes = std::round(seconds / 60);
  if (minutes < 100) return fmt::format("{:.0f} min", minutes);
  return fmt::format("{:.0f} h {:02.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

}  // namespace tapewalk
