// The docs stay true to the code: links lead somewhere, snippets are excerpts of compiled files,
// and every setting is described.

#include <regex>

#include "base/text.hpp"
#include "rl/plan.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

Path root() { return Path(TEST_DATA).parent_path().parent_path(); }

std::vector<Path> pages() {
  std::vector<Path> found{root() / "README.md", root() / "CONTRIBUTING.md",
                          root() / "CHANGELOG.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root() / "docs")) {
    if (entry.path().extension() == ".md") found.push_back(entry.path());
  }
  return found;
}

// Without indentation, and with a line break at each end, so that only whole lines match.
std::string flush_left(const std::vector<std::string>& lines) {
  std::string text = "\n";
  for (const std::string& line : lines) text.append(trimmed(line)).append("\n");
  return text;
}

// The page without its fenced blocks.
std::string prose_of(const Path& page) {
  std::string prose;
  bool is_fenced = false;
  for (const std::string& line : split(read_file(page), '\n')) {
    if (line.starts_with("```")) is_fenced = !is_fenced;
    if (!is_fenced) prose += line + '\n';
  }
  return prose;
}

// Whether GitHub would give one of the page's headings this anchor.
bool has_anchor(const Path& page, const std::string& anchor) {
  return std::ranges::any_of(split(read_file(page), '\n'), [&](const std::string& line) {
    if (!line.starts_with('#')) return false;
    std::string name = std::regex_replace(folded(line), std::regex("^#+ |[^a-z0-9_ -]"), "");
    std::ranges::replace(name, ' ', '-');
    return name == anchor;
  });
}

TEST(Docs, EveryLinkLeadsSomewhere) {
  const std::regex link(R"(\]\(([^)#]*)#?([^)]*)\))");
  int checked = 0;
  for (const Path& page : pages()) {
    const std::string text = prose_of(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      const std::string target = (*match)[1];
      if (target.starts_with("https://")) continue;
      const Path path = target.empty() ? page : page.parent_path() / target;
      ASSERT_TRUE(exists(path)) << page << " links to " << target;
      EXPECT_TRUE((*match)[2].length() == 0 || has_anchor(path, (*match)[2]))
          << page << ": " << match->str();
      ++checked;
    }
  }
  EXPECT_GT(checked, 50);
}

// A C++ block follows a line <!-- from: PATH --> that names the file it is taken from.
TEST(Docs, EverySnippetIsInItsFile) {
  int checked = 0;
  for (const Path& page : pages()) {
    const std::vector<std::string> lines = split(read_file(page), '\n');
    for (auto line = lines.begin(); (line = std::find(line, lines.end(), "```cpp")) != lines.end();
         ++line) {
      std::smatch source;
      ASSERT_TRUE(std::regex_match(line[-1], source, std::regex("<!-- from: (.*) -->")))
          << page << ": " << line[1];
      const std::string snippet = flush_left({line + 1, std::find(line, lines.end(), "```")});
      const std::string code = flush_left(split(read_file(root() / source[1].str()), '\n'));
      EXPECT_NE(code.find(snippet), std::string::npos)
          << page << " has drifted from " << source[1] << snippet;
      ++checked;
    }
  }
  EXPECT_GT(checked, 20);
}

TEST(Docs, EverySettingIsDescribed) {
  const std::string reference = read_file(root() / "docs/commands.md");
  for (const KnownSetting& each : known_settings()) {
    EXPECT_NE(reference.find('`' + each.field.flag()), std::string::npos) << each.field.name;
  }
}

}  // namespace
}  // namespace tapewalk
