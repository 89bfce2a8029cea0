#include "apps/run/config.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// A JSON value as it would be typed after a flag.
std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const auto& item : value) items.push_back(text_of(item));
  return items.empty() ? "none" : join(items, ",");
}

Choices parse_config(std::string_view text) {
  std::set<std::string> seen;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    require(depth <= 16, "it is nested more deeply than any setting");
    if (event == Json::parse_event_t::key && depth == 1 && parsed != "format_version") {
      const std::string name = setting_name(parsed.get<std::string>());
      require(seen.insert(name).second, "it has \"{}\" twice", name);
    }
    return true;
  };
  require(text.find('\0') == std::string::npos,
          "it is not UTF-8 text; if it is UTF-16, save it again as UTF-8");
  Json object;
  try {
    object = Json::parse(text, watch, true, /*ignore_comments=*/true);
  } catch (const Json::exception& problem) {
    fail("it is not valid JSON: {}", problem.what());
  }
  require(object.is_object(), "it must hold a JSON object, such as {{\"lr\": 0.01}}");

  Choices choices;
  for (const auto& item : object.items()) {
    const std::string name = setting_name(item.key());
    const bool is_option_list = name.starts_with("env.") && item.value().is_array();
    const std::string value = is_option_list ? item.value().dump() : text_of(item.value());
    if (item.key() != "format_version") {
      choices[name] = value;
    } else if (parse_number(value, 0, 1e9) != json_format_version) {
      fail("it has format version {}, and this Tapewalk reads version {}", value,
           json_format_version);
    }
  }
  return choices;
}

}  // namespace

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void write_json(const Path& path, Json object, Durable durable) {
  object["format_version"] = json_format_version;
  write_file(path, json_text(object, 2) + '\n', durable);
}

void read_json(const Path& path, const char* advice, const std::function<void(const Json&)>& read) {
  try {
    const Json object = Json::parse(std::string_view(read_file(path, 1 << 26)));
    require(object.at("format_version") == json_format_version,
            "{} has a format version that this Tapewalk does not read", path.string());
    read(object);
  } catch (const Json::exception& problem) {
    fail("{} is damaged: {}. {}", path.string(), problem.what(), advice);
  }
}

Choices read_choices(const Path& path) {
  const std::string text = read_file(path, 1 << 20);
  return with_context(path.string(), [&] { return parse_config(text); });
}

std::string config_json(const Fields& settings) {
  std::string text = fmt::format("{{\n  \"format_version\": {}", json_format_version);
  for (const Field& field : settings.list()) {
    if (!field.is_stored) continue;
    std::string value = field.value;
    const bool is_truth = field.kind == Field::Kind::truth && (value == "true" || value == "false");
    if (field.kind == Field::Kind::list) {
      value = fmt::format("[{}]", value == "none" ? "" : value);
    } else if (!(field.kind == Field::Kind::number && to_number(value)) && !is_truth) {
      value = Json(value).dump();
    }
    text += fmt::format(",\n  {}: {}", Json(field.name).dump(), value);
  }
  return text + "\n}\n";
}

// Inside single quotes only a single quote is special, and '\'' stands for one.
std::string shell_command(const std::vector<std::string>& words) {
  constexpr const char* plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=";
  std::vector<std::string> quoted = words;
  for (std::string& word : quoted) {
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) continue;
    word = fmt::format("'{}'", join(split(word, '\''), "'\\''"));
  }
  return join(quoted, " ");
}

std::vector<std::string> flags_of(const Choices& choices) {
  std::vector<std::string> words;
  for (const auto& [name, value] : choices) {
    if (name.starts_with("env.")) {
      words.insert(words.end(), {"--env-option", fmt::format("{}={}", name.substr(4), value)});
    } else {
      const bool leads = name == "env" || name == "algo" || name == "task";
      words.insert(leads ? words.begin() : words.end(), {Field::flag_of(name), value});
    }
  }
  return words;
}

}  // namespace tapewalk
