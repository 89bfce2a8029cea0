#pragma once

// A text as numbers, one for each character.

#include <map>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"

namespace tapewalk {

// A UTF-8 file's text, without a byte order mark, and with its line ends as \n.
inline std::string read_text(const Path& path) {
  std::string text = read_file(path, 100 << 20);
  require(text.find('\0') == std::string::npos, "{} is not plain text. Save it as UTF-8",
          path.string());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

struct Characters {
  // In UTF-8, every byte of a character but the first starts with the bits 10.
  explicit Characters(std::string_view text) {
    const auto for_each_character = [=](const auto& visit) {
      for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
        for (++end; end < text.size() && (text[end] & 0xC0) == 0x80;) ++end;
        visit(text.substr(begin, end - begin));
      }
    };
    std::map<std::string_view, int> numbers;
    for_each_character([&](std::string_view character) { numbers[character] = 0; });
    for (auto& [character, number] : numbers) {
      number = static_cast<int>(alphabet.size());
      alphabet.emplace_back(character);
    }
    for_each_character([&](std::string_view character) { tokens.push_back(numbers[character]); });
  }

  // A character as it is safe to print: one that would control a terminal becomes a space.
  std::string printable(int token) const {
    const std::string& character = alphabet[token];
    const auto first = static_cast<unsigned char>(character[0]);
    const bool is_control = (first < ' ' && first != '\n' && first != '\t') || first == 0x7F ||
                            (character >= "\xC2\x80" && character < "\xC2\xA0");
    return is_control ? " " : character;
  }

  std::vector<std::string> alphabet;  // In order.
  std::vector<int> tokens;            // Each character's place in it.
};

}  // namespace tapewalk
