#pragma once

#include <fmt/format.h>

#include <stdexcept>

#include "base/inline.hpp"

namespace tapewalk {

// What Tapewalk throws when it is asked for something that cannot be done. The message names the
// cause and, where there is one, the fix.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The request was valid, but the work failed on the way: a full disk, a run that diverged.
struct Failure : Error {
  using Error::Error;
};

// Not a template, so that it is compiled once however many kinds of message there are.
[[noreturn, gnu::cold]] void fail_with(fmt::string_view message, fmt::format_args values);

// fail("cannot reshape {} to {}", from, to) throws an Error with that message.
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<const Values&...> message,
                                                 const Values&... values) {
#if FMT_VERSION >= 100000
  fail_with(message.get(), fmt::make_format_args(values...));
#else
  fail_with(message, fmt::make_format_args(values...));
#endif
}

// Fails unless the condition holds, in release builds too.
template <class... Values>
TAPEWALK_INLINE void require(bool condition, fmt::format_string<const Values&...> message,
                             const Values&... values) {
  if (!condition) fail(message, values...);
}

// Returns work(). If that throws an Error, its message gains "context: " in front.
template <class Work>
auto with_context(fmt::string_view context, const Work& work) {
  try {
    return work();
  } catch (const Failure&) {
    throw;
  } catch (const Error& error) {
    fail("{}: {}", context, error.what());
  }
}

}  // namespace tapewalk
