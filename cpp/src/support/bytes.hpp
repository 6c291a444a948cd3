// The values that a saved model is made of, and the envelope around them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

constexpr std::size_t header_size = 20;
constexpr std::size_t checksum_size = 4;

/// A file has a part whose tag this release does not know.
class UnknownPart : public std::invalid_argument {
 public:
  explicit UnknownPart(const std::string& tag);
};

/// As in zlib and PNG.
std::uint32_t crc32(std::string_view bytes);

/// Throws std::invalid_argument unless this is how a whole model of that size begins.
void check_header(std::string_view start, std::uintmax_t size);

class Writer {
 public:
  void integer(Index value);
  void real(double value);
  void text(const std::string& value);
  void matrix(const Matrix& values);
  void integers(const std::vector<Index>& values);
  void flag(bool value) { integer(value ? 1 : 0); }
  /// A tag, and then what `write` writes, with its length.
  void part(const std::string& tag, const std::function<void(Writer&)>& write);

  /// With its header and checksum.
  std::string sealed() const;

 private:
  std::string bytes_;
};

/// Every call throws std::invalid_argument rather than read, or allocate for, bytes that are not
/// there.
class Reader {
 public:
  explicit Reader(std::string_view sealed);

  std::uint32_t version() const { return version_; }
  Index integer(Index least, Index most);
  bool flag() { return integer(0, 1) == 1; }
  Seed bits();
  double real();
  /// Finite, and not negative.
  double variance();
  std::string text();
  Matrix matrix();
  /// Finite, and of this shape.
  Matrix matrix(Index rows, Index columns);
  Vector vector();
  std::vector<Index> integers(Index least, Index most);
  /// Reads parts to the end. `read` gets each one's tag and data, and must read all of that.
  void parts(const std::function<void(const std::string&, Reader&)>& read);
  void finish() const;

 private:
  std::string_view take(std::size_t size);
  Index count(std::size_t bytes_each);

  std::string_view bytes_;
  std::uint32_t version_ = 0;
};

}  // namespace bayeschaos
