#include "base/fields.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

std::string with_dashes(std::string text) {
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string in_words(Range range) {
  return range.is_above_low ? fmt::format("above {:.7g}, up to {:.7g}", range.low, range.high)
                            : fmt::format("{:.7g} to {:.7g}", range.low, range.high);
}

const std::string* value_in(const Fields::Source& source, const std::string& name) {
  for (const auto& [typed, value] : source.choices) {
    if (typed == name || setting_name(typed) == name) return &value;
  }
  return nullptr;
}

}  // namespace

Field& Field::needs(bool condition, std::string_view what) {
  if (!condition && no_effect.empty()) no_effect = fmt::format("it needs {}", what);
  return *this;
}

std::string Field::flag_of(const std::string& name) { return "--" + with_dashes(name); }

std::string setting_name(std::string_view typed) {
  typed = trimmed(typed);
  std::string name = folded(typed.starts_with("--") ? typed.substr(2) : typed);
  if (name.starts_with("env.")) return "env." + std::string(typed.substr(typed.find('.') + 1));
  std::ranges::replace(name, '-', '_');
  return name;
}

Field& Fields::add(Field field, const std::function<std::string(const std::string&)>& parse) {
  require(!contains(field.name), "two settings of one run are both named \"{}\"", field.name);
  field.source = source_of(field.name);
  if (field.source >= 0) field.value = *value_in(sources_[field.source], field.name);
  field.value = with_context(name_in(field.source, field.name), [&] { return parse(field.value); });
  return list_.emplace_back(std::move(field));
}

Field& Fields::any_number(std::string_view name, double& value, bool is_whole, Range range,
                          std::string_view help) {
  const auto parse = [&](const std::string& text) {
    if (const std::optional<double> number = to_number(text); number && range.is_above_low) {
      require(*number > range.low && *number <= range.high, "{} is out of range: it must be {}",
              text, in_words(range));
    }
    if (is_whole) {
      value = parse_whole_number(text, range.low, range.high);
      return fmt::format("{:.0f}", value);
    }
    value = parse_number(text, range.low, range.high);
    return fmt::format("{}", value);
  };
  return add({std::string(name), std::string(help), Field::Kind::number, in_words(range),
              fmt::format("{}", value)},
             parse);
}

Field& Fields::choice(std::string_view name, std::string& value,
                      const std::vector<std::string>& names, std::string_view help) {
  const auto parse = [&](const std::string& text) {
    for (const std::string& each : names) {
      if (with_dashes(folded(each)) == with_dashes(folded(text))) return value = each;
    }
    fail("\"{}\" is not one of: {}", text, join(names));
  };
  return add({std::string(name), std::string(help), Field::Kind::text, join(names, "|"), value},
             parse);
}

Field& Fields::truth(std::string_view name, bool& value, std::string_view help) {
  Field& field = choice(name, value, {"false", "true"}, help);
  field.kind = Field::Kind::truth;
  return field;
}

// The last source that gives any of them decides which is in use.
void Fields::one_of(const std::vector<Alternative>& alternatives) {
  int last = -1;
  for (const Alternative& each : alternatives) last = std::max(last, source_of(each.name));
  std::vector<std::string> flags;
  std::vector<std::string> in_use;
  for (const Alternative& each : alternatives) {
    const Range range{1, each.high};
    flags.push_back(Field::flag_of(each.name));
    if (last >= 0 ? source_of(each.name) == last : each.value != 0) {
      number(each.name, each.value, range, each.help);
      in_use.push_back(name_in(last, each.name));
    } else {
      each.value = 0;
      list_.push_back({each.name, each.help, Field::Kind::number, in_words(range), "0", -1, false});
    }
  }
  if (last >= 0 && in_use.size() > 1) {
    fail("{} conflicts with {}: give one of the two", in_use[0], in_use[1]);
  }
  forbid(in_use.size() != 1,
         fmt::format("exactly one of {} must be set, with 0 in the rest", join(flags)));
}

void Fields::forbid(bool condition, std::string_view message) {
  if (condition && conflict_.empty()) conflict_ = message;
}

Field& Fields::operator[](const std::string& name) {
  const auto found = std::ranges::find(list_, name, &Field::name);
  require(found != list_.end(), "no setting \"{}\" has been declared", name);
  return *found;
}

void Fields::remove(const std::string& name) {
  std::erase_if(list_, [&](const Field& field) { return field.name == name; });
}

bool Fields::contains(const std::string& name) const {
  return std::ranges::find(list_, name, &Field::name) != list_.end();
}

Choices Fields::choices() const {
  Choices stored;
  for (const Field& field : list_) {
    if (field.is_stored) stored[field.name] = field.value;
  }
  return stored;
}

std::string Fields::name_in(int source, const std::string& name) const {
  if (source < 0 || sources_[source].label.empty()) return Field::flag_of(name);
  return fmt::format("{}: \"{}\"", sources_[source].label, name);
}

int Fields::source_of(const std::string& name) const {
  int source = static_cast<int>(sources_.size()) - 1;
  while (source >= 0 && value_in(sources_[source], name) == nullptr) --source;
  return source;
}

}  // namespace tapewalk
