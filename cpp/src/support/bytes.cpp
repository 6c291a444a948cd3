#include "support/bytes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "support/message.hpp"

namespace bayeschaos {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(Index) == 8,
              "values are copied as they lie in memory");

// As in PNG, the odd bytes show a transfer that took the file for text.
constexpr std::string_view magic =
    "\x89"
    "BCHS\r\n\x1a";
constexpr std::uint32_t format_version = 3;

template <class Value>
void append(std::string& bytes, Value value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Value>
Value value_at(std::string_view bytes, std::size_t offset) {
  Value value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

}  // namespace

std::uint32_t crc32(std::string_view bytes) {
  static const auto table = [] {
    std::array<std::uint32_t, 256> entries{};
    for (std::uint32_t byte = 0; byte < entries.size(); ++byte) {
      entries[byte] = byte;
      for (int bit = 0; bit < 8; ++bit)
        entries[byte] = (entries[byte] >> 1U) ^ ((entries[byte] & 1U) * 0xEDB88320U);
    }
    return entries;
  }();
  std::uint32_t sum = ~0U;
  for (const char byte : bytes)
    sum = table[(sum ^ static_cast<unsigned char>(byte)) & 0xFFU] ^ (sum >> 8U);
  return ~sum;
}

UnknownPart::UnknownPart(const std::string& tag)
    : std::invalid_argument([&] {
        std::string shown = tag.substr(0, 40);
        std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
        return text("it has a part called '", shown,
                    "', which this release does not know; upgrade bayeschaos");
      }()) {}

void check_header(std::string_view start, std::uintmax_t size) {
  require(size > 0, "it is empty");
  require(start.substr(0, magic.size()) == magic.substr(0, start.size()),
          "it is not a bayeschaos model");
  require(start.size() >= header_size && size >= header_size + checksum_size,
          "it is cut short, at ", size, " bytes");
  const auto version = value_at<std::uint32_t>(start, magic.size());
  require(version > 0, "it is damaged: it has no format version");
  require(version <= format_version, "it has the newer format version ", version,
          ", and this release reads up to ", format_version, "; upgrade bayeschaos");
  const auto promised = value_at<std::uint64_t>(start, magic.size() + 4);
  const std::uintmax_t held = size - header_size - checksum_size;
  require(held == promised, held < promised ? "it is cut short" : "it is damaged",
          ": it should hold ", promised, " bytes of data, and has ", held);
}

void Writer::integer(Index value) { append(bytes_, value); }
void Writer::real(double value) { append(bytes_, value); }

void Writer::text(const std::string& value) {
  integer(static_cast<Index>(value.size()));
  bytes_ += value;
}

void Writer::matrix(const Matrix& values) {
  integer(values.rows());
  integer(values.cols());
  for (const double value : values.reshaped()) real(value);
}

void Writer::integers(const std::vector<Index>& values) {
  integer(static_cast<Index>(values.size()));
  for (const Index value : values) integer(value);
}

void Writer::part(const std::string& tag, const std::function<void(Writer&)>& write) {
  Writer inner;
  write(inner);
  text(tag);
  text(inner.bytes_);
}

std::string Writer::sealed() const {
  std::string bytes(magic);
  append(bytes, format_version);
  append<std::uint64_t>(bytes, bytes_.size());
  bytes += bytes_;
  append(bytes, crc32(bytes));
  return bytes;
}

Reader::Reader(std::string_view sealed) {
  check_header(sealed, sealed.size());
  const std::size_t end = sealed.size() - checksum_size;
  require(crc32(sealed.substr(0, end)) == value_at<std::uint32_t>(sealed, end),
          "it is damaged: its checksum does not match");
  version_ = value_at<std::uint32_t>(sealed, magic.size());
  bytes_ = sealed.substr(header_size, end - header_size);
}

std::string_view Reader::take(std::size_t size) {
  require(size <= bytes_.size(), "a value runs past the end");
  const std::string_view taken = bytes_.substr(0, size);
  bytes_.remove_prefix(size);
  return taken;
}

Index Reader::integer(Index least, Index most) {
  const auto value = value_at<Index>(take(8), 0);
  require(value >= least && value <= most, "a number is ", value, " where it must be from ", least,
          " to ", most);
  return value;
}

Index Reader::count(std::size_t bytes_each) {
  return integer(0, static_cast<Index>(bytes_.size() / bytes_each));
}
Seed Reader::bits() { return value_at<Seed>(take(8), 0); }
double Reader::real() { return value_at<double>(take(8), 0); }
double Reader::variance() {
  const double value = real();
  require(std::isfinite(value) && value >= 0, "a variance is negative or not finite");
  return value;
}

std::string Reader::text() { return std::string(take(count(1))); }

Matrix Reader::matrix() {
  const Index rows = count(8);
  Matrix values(rows, count(8 * std::max<Index>(rows, 1)));
  for (double& value : values.reshaped()) value = real();
  return values;
}

Matrix Reader::matrix(Index rows, Index columns) {
  Matrix values = matrix();
  require(values.rows() == rows && values.cols() == columns && values.allFinite(),
          "an array is not ", rows, " by ", columns, " finite numbers");
  return values;
}

Vector Reader::vector() {
  const Matrix values = matrix();
  require(values.cols() == 1, "a list has ", values.cols(), " columns");
  return values.col(0);
}

std::vector<Index> Reader::integers(Index least, Index most) {
  std::vector<Index> values(count(8));
  for (Index& value : values) value = integer(least, most);
  return values;
}

void Reader::parts(const std::function<void(const std::string&, Reader&)>& read) {
  while (!bytes_.empty()) {
    const std::string tag = text();
    Reader inner = *this;
    inner.bytes_ = take(count(1));
    read(tag, inner);
    inner.finish();
  }
}

void Reader::finish() const { require(bytes_.empty(), bytes_.size(), " bytes are left over"); }

}  // namespace bayeschaos
