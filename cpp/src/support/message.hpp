// Error messages.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace bayeschaos {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(12);
  (out << ... << parts);
  return out.str();
}

/// Throws std::invalid_argument, with the parts as its message, unless `holds`.
template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) throw std::invalid_argument(text(parts...));
}

}  // namespace bayeschaos
