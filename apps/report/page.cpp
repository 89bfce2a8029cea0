#include "apps/report/page.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "assets.inc"
#include "base/text.hpp"

namespace tapewalk {
namespace {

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

// live.js knows a section by its key.
std::string next_section(const std::string& heading) {
  return fmt::format(R"(</section><section data-key="{0}"><h2>{0}</h2>)", escaped(heading));
}

}  // namespace

void Page::heading(const std::string& text) {
  text_ += text + '\n';
  body_ += next_section(text);
}

void Page::how_to_repeat(const std::string& line) {
  body_ += next_section("To run it again");
  command(line);
}

void Page::paragraph(const std::string& text) {
  if (text.empty()) return;
  text_ += wrapped_text(text) + "\n\n";
  body_ += fmt::format("<p>{}</p>\n", escaped(text));
}

// A flag stays on one line with its value.
void Page::command(const std::string& text) {
  if (text.empty()) return;
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(" --", start), text.size());
    pieces.push_back(unbroken(text.substr(start, end - start)));
    start = end + 1;
  }
  body_ += fmt::format("<pre>{}</pre>\n", join(pieces, " "));
}

void Page::table(const Table& table, Glossary columns) {
  text_ += table.to_text() + '\n';
  body_ += table.to_html();
  std::erase_if(columns,
                [&](auto& each) { return std::ranges::count(table.rows[0], each.first) == 0; });
  if (columns.empty()) return;
  text_ += glossary_text(columns) + '\n';
  body_ += definitions("glossary", columns);
}

void Page::highlights(const Glossary& labels_and_values) {
  text_ += glossary_text(labels_and_values) + '\n';
  body_ += definitions("highlights", labels_and_values);
}

void Page::banner(Tone tone, const std::string& title, const std::string& text) {
  const std::array styles{"plain", "good", "bad"};
  text_ += wrapped_text(title + " " + text) + "\n\n";
  body_ += fmt::format("<p class=\"banner {}\"><b>{}</b> {}</p>\n",
                       styles.at(static_cast<int>(tone)), escaped(title), escaped(text));
}

void Page::follow(double fraction, const std::string& text) {
  is_following_ = true;
  body_ += fmt::format(
      R"(<p class="banner plain" id="running"><b>Running.</b> {} <progress aria-label="progress" value="{:.3f}"></progress></p>)",
      escaped(text), fraction);
}

// It joins the figures just before it, if there are any.
void Page::figure(const std::string& html) {
  if (body_.ends_with("</figure></div>")) {
    body_.insert(body_.rfind("</div>"), html);
  } else {
    body_ += fmt::format(R"(<div class="figures">{}</div>)", html);
  }
}

// A chart may be named after a user's metric.
void Page::keep(std::string name, std::string svg) {
  name = folded(name).substr(0, 100);
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  std::string file = name + ".svg";
  for (int i = 2; charts_.contains(file); ++i) file = fmt::format("{}-{}.svg", name, i);
  charts_[file] = std::move(svg);
}

void Page::write(const Path& folder) const {
  for (const auto& [file, svg] : charts_) write_file(folder / file, svg);
  std::vector<std::string> words = split(title_, ' ');
  for (std::string& word : words) word = unbroken(word);
  std::string scripts;
  for (const char* script : {chart_js, replay_js, live_js}) {
    scripts += fmt::format("<script type=\"module\">{}</script>\n", script);
  }
  const std::string html = fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}{}{}</style>
<script>{}</script>
<main><section><header><h1>{}</h1><button id="theme">Light / dark</button></header>
{}</section></main>
<p id="news" role="status"></p>
{}</html>
)",
                                       escaped(title_), page_css, colours_css, chart_css, page_js,
                                       join(words, " "), body_, scripts);
  write_file(folder / "report.html", html);
}

}  // namespace tapewalk
