#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "opencl/coexec/source/rewriting.hpp"
#include "opencl/coexec/source/tokens.hpp"

namespace wattbench::coexec {
namespace {

namespace fs = std::filesystem;

/// Headers that include each other repeatedly could otherwise fill the memory.
constexpr std::size_t most_text_bytes = 16U << 20U;

/// Splits build options at the spaces that are outside quotes.
std::vector<std::string> option_words(const std::string& options) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char letter : options) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || static_cast<unsigned char>(letter) > ' ') {
      words.back() += letter;
    } else if (!words.back().empty() && words.back() != "-D" && words.back() != "-I") {
      words.emplace_back();
    }
  }
  return words;
}

class Assembler {
 public:
  explicit Assembler(const std::string& options) {
    for (std::string word : option_words(options)) {
      if (word.starts_with("-I")) {
        folders_.emplace_back(word.substr(2));
      } else if (word.starts_with("-D")) {
        const std::size_t equals = word.find('=');
        // The compiler gets the options too, so the macro is visible only to our analysis.
        text_ += "#if 0\n#define " +
                 (equals == std::string::npos ? word : word.replace(equals, 1, " ")).substr(2) + "\n#endif\n";
      }
    }
    folders_.emplace_back(".");
  }

  bool append(std::string_view source, const fs::path& file) {
    source.remove_prefix(source.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    const LexedSource lexed = lex(source);
    if (std::ranges::count(lexed.directives, Tokens{"pragma", "once"}) > 0 &&
        !read_once_.insert(file).second) {
      return true;
    }
    text_ += "#line 1\n";
    std::size_t copied = 0;
    for (const Tokens& directive : lexed.directives) {
      if (token_at(directive, 0) != "include") {
        continue;
      }
      const auto offset_of = [&](std::string_view token) {
        return static_cast<std::size_t>(token.data() - source.data());
      };
      const std::size_t start = source.rfind('#', offset_of(directive.front()));
      text_ += source.substr(copied, start - copied);
      copied = offset_of(directive.back()) + directive.back().size();
      if (directive.size() < 2 ||
          !include(source.substr(offset_of(directive[1]), copied - offset_of(directive[1])),
                   file.parent_path())) {
        return false;
      }
      text_ += "\n#line " + std::to_string(std::ranges::count(source.substr(0, copied), '\n') + 2);
    }
    text_ += source.substr(copied);
    return text_.size() <= most_text_bytes;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  bool include(std::string_view quoted, const fs::path& beside) {
    if (quoted.size() < 2 || is_word(quoted)) {
      return false;
    }
    std::vector<fs::path> folders = folders_;
    if (!beside.empty()) {
      folders.insert(folders.begin(), beside);
    }
    for (const fs::path& folder : folders) {
      std::error_code error;
      const fs::path file = fs::canonical(folder / quoted.substr(1, quoted.size() - 2), error);
      if (error || !fs::is_regular_file(file, error)) {
        continue;
      }
      // The file is including itself, and its include guard would leave it empty.
      if (!open_.insert(file).second) {
        return true;
      }
      std::ostringstream contents;
      contents << std::ifstream(file, std::ios::binary).rdbuf();
      const bool is_whole = append(contents.str(), file);
      open_.erase(file);
      return is_whole;
    }
    return false;
  }

  std::vector<fs::path> folders_;
  std::set<fs::path> open_;
  std::set<fs::path> read_once_;
  std::string text_;
};

}  // namespace

std::optional<std::string> whole_text(const std::string& source, const std::string& build_options) {
  Assembler assembler(build_options);
  return assembler.append(source, {}) ? std::optional(assembler.text()) : std::nullopt;
}

}  // namespace wattbench::coexec
