#include "apps/report/page.hpp"

namespace tapewalk {
namespace {

#include "page_assets.inc"

}  // namespace

void Page::heading(const std::string& text) {
  body_ += fmt::format("<h2>{}</h2>\n", escaped(text));
}

void Page::paragraph(const std::string& text) {
  body_ += fmt::format("<p>{}</p>\n", escaped(text));
}

void Page::command(const std::string& text) {
  body_ += fmt::format("<pre>{}</pre>\n", escaped(text));
}

void Page::table(const Table& table) { body_ += table.to_html(); }

void Page::highlights(const std::vector<std::pair<std::string, std::string>>& labels_and_values) {
  body_ += "<dl>";
  for (const auto& [label, value] : labels_and_values) {
    body_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escaped(label), escaped(value));
  }
  body_ += "</dl>\n";
}

void Page::chart(const std::string& name, const std::string& svg) {
  body_ += fmt::format("<figure>{}</figure>\n", svg);
  charts_.emplace_back(name, svg);
}

void Page::replay(const std::string& title, const Replay& replay) {
  body_ += replay.to_html(title);
}

void Page::write(const Path& folder) const {
  for (const auto& [name, svg] : charts_) write_file(folder / (name + ".svg"), svg);
  write_file(folder / "report.html", fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>{1}</style>
<main>
<header><h1>{0}</h1><button id="theme">Light / dark</button></header>
{2}</main>
<script>{3}</script>
</html>
)",
                                                 escaped(title_), page_css, body_, page_js));
}

}  // namespace tapewalk
