#include "cli/options/output_name.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {

void check_extension(const std::string& name, std::string_view format,
                     const std::vector<std::string>& extensions) {
  constexpr std::array well_known{".bz2",     ".csv",  ".db",   ".doc",  ".docx", ".eps", ".gif",    ".gz",
                                  ".htm",     ".html", ".jpeg", ".jpg",  ".json", ".md",  ".ods",    ".odt",
                                  ".parquet", ".pdf",  ".png",  ".pptx", ".ps",   ".rtf", ".sqlite", ".svg",
                                  ".tar",     ".tex",  ".toml", ".tsv",  ".txt",  ".xls", ".xlsx",   ".xml",
                                  ".xz",      ".yaml", ".zip",  ".zst"};
  const std::string extension = to_lower(std::filesystem::path(name).extension().string());
  if (std::ranges::count(well_known, extension) > 0 && std::ranges::count(extensions, extension) == 0) {
    throw InputError("this command writes only {}, and {} names another format; end the name in {}", format,
                     quote(name), extensions.front());
  }
}

}  // namespace wattbench
