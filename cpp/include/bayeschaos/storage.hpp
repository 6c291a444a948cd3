// Saved models. docs/file-format.md gives the format. Loading runs no code from the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "bayeschaos/minimiser.hpp"
#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// Replaces the file in one step, so a crash leaves either the old file or the new. Throws
/// std::filesystem::filesystem_error.
void save(const Posterior& posterior, const std::filesystem::path& path);
/// Throws std::invalid_argument for a file that is cut short, damaged or of a newer format, and
/// std::filesystem::filesystem_error if it cannot be read. Later updates use `minimiser`.
Posterior load(const std::filesystem::path& path, const Minimiser& minimiser = default_minimiser(),
               const Execution& execution = {});

/// The same in memory.
std::string to_bytes(const Posterior& posterior);
Posterior posterior_from_bytes(std::string_view bytes,
                               const Minimiser& minimiser = default_minimiser(),
                               const Execution& execution = {});
std::string to_bytes(const Inputs& inputs);
Inputs inputs_from_bytes(std::string_view bytes);

}  // namespace bayeschaos
