#include "base/error.hpp"

namespace tapewalk {

void throw_error(fmt::string_view message, fmt::format_args values) {
  throw Error(fmt::vformat(message, values));
}

}  // namespace tapewalk
