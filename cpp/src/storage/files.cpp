#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "bayeschaos/storage.hpp"
#include "support/bytes.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

void check(bool worked, const fs::path& path) {
  if (!worked) throw fs::filesystem_error("bayeschaos", path, {errno, std::generic_category()});
}

}  // namespace

void save(const Posterior& posterior, const fs::path& path) {
  const std::string bytes = to_bytes(posterior);
  // A link is followed, and a file that was private stays so.
  const fs::path target = fs::weakly_canonical(path);
  const fs::file_status old = fs::status(target);
  require(!fs::is_other(old), path.string(), " is not a regular file, and cannot be replaced");
  const fs::path temporary =
      target.parent_path() / text(".bayeschaos-", std::random_device()(), ".part");
  const File file(std::fopen(temporary.c_str(), "wbx"));
  check(file != nullptr, path);
  try {
    if (fs::is_regular_file(old)) fs::permissions(temporary, old.permissions());
    check(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
              std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
              std::rename(temporary.c_str(), target.c_str()) == 0,
          path);
  } catch (...) {
    std::remove(temporary.c_str());
    throw;
  }
}

Posterior load(const fs::path& path, const Minimiser& minimiser, const Execution& execution) {
  const std::uintmax_t size = fs::file_size(path);
  const File file(std::fopen(path.c_str(), "rb"));
  check(file != nullptr, path);
  try {
    // The header comes first, so that a huge file of another kind is not read.
    std::string bytes(header_size, '\0');
    bytes.resize(std::fread(bytes.data(), 1, header_size, file.get()));
    check_header(bytes, size);
    bytes.resize(size);
    check(std::fread(bytes.data() + header_size, 1, size - header_size, file.get()) ==
              size - header_size,
          path);
    return posterior_from_bytes(bytes, minimiser, execution);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(text(path.string(), " cannot be loaded: ", error.what()));
  }
}

}  // namespace bayeschaos
