#include "nn/module.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <set>

namespace tapewalk {
namespace {

// One module's own state and its children, as visit() names them.
struct Contents final : Visitor {
  explicit Contents(Module& module) { module.visit(*this); }

  void parameter(const std::string& name, Parameter& parameter) override {
    entries.push_back({name, &parameter, nullptr});
  }
  void buffer(const std::string& name, Tensor& buffer) override {
    entries.push_back({name, nullptr, &buffer});
  }
  void child(const std::string& name, Module& child) override {
    children.emplace_back(name, &child);
  }

  std::vector<Module::Entry> entries;
  std::vector<std::pair<std::string, Module*>> children;
};

// "Linear", from the compiler's record of the type.
std::string class_name(const Module& module) {
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(typeid(module).name(), nullptr, nullptr, nullptr), std::free);
  const std::string name = full.get();
  const std::size_t scope = name.rfind(':', name.find('<'));
  return scope == std::string::npos ? name : name.substr(scope + 1);
}

std::string describe(Module& module, const std::string& indent) {
  const Contents contents(module);
  std::string text = class_name(module);
  for (const Module::Entry& entry : contents.entries) {
    text += fmt::format("  {} {}", entry.name, entry.value().shape());
  }
  for (const auto& [name, child] : contents.children) {
    text += fmt::format("\n{}  {}: {}", indent, name, describe(*child, indent + "  "));
  }
  return text;
}

}  // namespace

void Module::train(bool training) {
  training_ = training;
  for (const auto& [name, child] : Contents(*this).children) child->train(training);
}

std::vector<Module::Entry> Module::state() {
  Contents contents(*this);
  for (const auto& [name, child] : contents.children) {
    for (Entry entry : child->state()) {
      entry.name = fmt::format("{}.{}", name, entry.name);
      contents.entries.push_back(entry);
    }
  }
  return contents.entries;
}

std::vector<NamedParameter> Module::parameters() {
  std::vector<NamedParameter> list;
  std::set<Parameter*> seen{nullptr};
  for (const Entry& entry : state()) {
    if (seen.insert(entry.parameter).second) list.push_back({entry.name, entry.parameter});
  }
  return list;
}

// visit() is not const, since loading writes through it. Describing only reads.
std::string Module::to_string() const { return describe(const_cast<Module&>(*this), ""); }

}  // namespace tapewalk
