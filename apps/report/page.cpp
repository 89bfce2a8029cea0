#include "apps/report/page.hpp"

#include <array>
#include <cctype>
#include <ctime>

#include "base/text.hpp"

namespace tapewalk {
namespace {

#include "page_assets.inc"

std::string definitions(const char* style, const Glossary& terms) {
  std::string html = fmt::format(R"(<dl class="{}">)", style);
  for (const auto& [term, text] : terms) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escaped(term), escaped(text));
  }
  return html + "</dl>\n";
}

// A piece that moves to the next line whole, and is broken only if no line can hold it.
std::string unbroken(std::string_view text) {
  return fmt::format(R"(<span class="whole">{}</span>)", escaped(text));
}

// A chart may be named after a user's metric.
std::string svg_file_name(std::string name) {
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  return name.substr(0, 100) + ".svg";
}

}  // namespace

void Page::heading(const std::string& text) {
  body_ += fmt::format("<h2>{}</h2>\n", escaped(text));
}

void Page::paragraph(const std::string& text) {
  body_ += fmt::format("<p>{}</p>\n", escaped(text));
}

// A flag stays on one line with its value.
void Page::command(const std::string& text) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(" --", start), text.size());
    pieces.push_back(unbroken(text.substr(start, end - start)));
    start = end + 1;
  }
  body_ += fmt::format("<pre>{}</pre>\n", join(pieces, " "));
}

void Page::table(const Table& table) { body_ += table.to_html(); }

void Page::glossary(const Glossary& glossary) { body_ += definitions("glossary", glossary); }

void Page::highlights(const std::vector<std::pair<std::string, std::string>>& labels_and_values) {
  body_ += definitions("highlights", labels_and_values);
}

void Page::banner(Tone tone, const std::string& title, const std::string& text) {
  const std::array styles{"plain", "good", "bad"};
  body_ += fmt::format("<p class=\"banner {}\"><b>{}</b> {}</p>\n",
                       styles.at(static_cast<int>(tone)), escaped(title), escaped(text));
}

void Page::follow(double fraction, const std::string& text) {
  is_following_ = true;
  body_ += fmt::format(
      R"(<p class="banner plain" id="following" data-written="{}"><b>Running.</b> {} <output></output>)"
      R"(<progress value="{:.3f}"></progress></p>)"
      "\n",
      std::time(nullptr), escaped(text), fraction);
}

// It joins the figures just before it, if there are any.
void Page::figure(const std::string& html) {
  const std::string end = "</section>\n";
  if (body_.ends_with(end)) {
    body_.resize(body_.size() - end.size());
  } else {
    body_ += "<section class=\"figures\">\n";
  }
  body_ += html + end;
}

void Page::write(const Path& folder) const {
  for (const auto& [name, svg] : charts_) write_file(folder / svg_file_name(name), svg);
  std::vector<std::string> words = split(title_, ' ');
  for (std::string& word : words) word = unbroken(word);
  write_file(folder / "report.html", fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
<main>
<header><h1>{}</h1><button id="theme">Light / dark</button></header>
{}</main>
<script>{}{}{}</script>
</html>
)",
                                                 escaped(title_), page_css, join(words, " "), body_,
                                                 page_js, chart_js, replay_js));
}

}  // namespace tapewalk
