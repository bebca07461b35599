#include "formats/tables/json_records.hpp"

#include <algorithm>
#include <utility>

#include "base/text/json.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// This type sorts an object's keys, so their order in the file does not matter.
using JsonRecord = nlohmann::json;

/// Follows the brackets of JSON text that lie outside its strings.
class JsonNesting {
 public:
  void take(char letter) {
    if (std::exchange(is_escaped_, false)) {
      return;
    }
    if (letter == '"') {
      in_string_ = !in_string_;
    } else if (in_string_) {
      is_escaped_ = letter == '\\';
    } else if (letter == '{' || letter == '[') {
      open_ += letter;
    } else if (letter == '}' || letter == ']') {
      is_damaged_ |= !open_.ends_with(letter == '}' ? '{' : '[');
      open_.resize(open_.empty() ? 0 : open_.size() - 1);
    }
    is_damaged_ |= in_string_ && letter == '\n';
  }

  /// The brackets that are open, outermost first.
  [[nodiscard]] const std::string& open() const { return open_; }
  [[nodiscard]] bool in_string() const { return in_string_; }
  [[nodiscard]] bool is_damaged() const { return is_damaged_; }

 private:
  std::string open_;
  bool in_string_ = false;
  bool is_escaped_ = false;
  bool is_damaged_ = false;
};

void flatten_record(const JsonRecord& value, const std::string& title, TitledCells& row) {
  constexpr std::size_t longest_title = 200;
  if (value.is_structured()) {
    for (const auto& item : value.items()) {
      flatten_record(
          item.value(),
          title.empty() ? item.key() : fmt::format("{}.{}", title.substr(0, longest_title), item.key()), row);
    }
  } else {
    row.add(title, value.is_string() ? trim(value.get<std::string>()) : std::string_view(value.dump()));
  }
}

/// Finds where each record starts and ends, so that the library parses only one at a time.
class JsonSplitter final : public RowSplitter {
 public:
  JsonSplitter(std::string file_name, bool has_list)
      : file_name_(std::move(file_name)), has_list_(has_list) {}

  [[nodiscard]] std::size_t unfinished_bytes() const override { return record_.size(); }

 private:
  void take(std::string_view text) override {
    for (const char letter : text) {
      take_letter(letter);
    }
  }

  void take_letter(char letter) {
    const std::size_t depth = nesting_.open().size();
    nesting_.take(letter);
    const std::string& open = nesting_.open();
    if (nesting_.is_damaged()) {
      refuse("this is not valid JSON; a bracket or a quotation mark is missing");
    }
    if (std::cmp_greater(open.size(), limits::nesting_levels)) {
      refuse(fmt::format("the JSON is nested deeper than the limit of {} levels", limits::nesting_levels));
    }
    if (!record_.empty()) {
      record_ += letter;
      // Python writes NaN for a missing value, although JSON has no such word.
      if (!nesting_.in_string() && record_.ends_with("NaN")) {
        record_.erase(record_.size() - 3).append("null");
      }
      if (open.size() == record_depth_) {
        end_record();
      }
    } else if (open.size() > depth && open.ends_with(has_list_ ? "[{" : "{")) {
      record_ = letter;
      record_depth_ = depth;
    } else if (letter == '\n') {
      skip_lines(1);
    }
  }

  /// A logger that is stopped leaves its last record unfinished, and that record is dropped.
  void cut() override {
    if (!record_.empty()) {
      end_record();
      nesting_ = {};
    }
  }

  void end_record() {
    const std::string text = std::exchange(record_, {});
    try {
      TitledCells row;
      flatten_record(JsonRecord::parse(text), "", row);
      add_row(std::move(row), false);
    } catch (const JsonRecord::parse_error& error) {
      if (error.byte <= text.size()) {
        refuse(fmt::format("the record that starts here is not valid JSON near {}",
                           quote(text.substr(error.byte - std::min<std::size_t>(error.byte, 20), 30))));
      }
    } catch (const JsonRecord::out_of_range&) {
      refuse("a number in the record that starts here is too large");
    }
    skip_lines(static_cast<std::size_t>(std::ranges::count(text, '\n')));
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw InputError("{} line {}: {}", file_name_, line(), why);
  }

  std::string file_name_;
  bool has_list_;
  JsonNesting nesting_;
  std::string record_;
  std::size_t record_depth_ = 0;
};

/// Whether the records are in a list. They are not if the text starts with an object that more text follows.
bool holds_json_list(std::string_view text) {
  JsonNesting nesting;
  bool has_list = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    nesting.take(text[at]);
    has_list |= nesting.open().ends_with("[{");
    if (nesting.open().empty()) {
      return text.starts_with('[') || (has_list && at + 1 == text.size());
    }
  }
  return has_list;
}

}  // namespace

std::optional<TableSyntax> json_syntax(const InputFile& input) {
  const std::string_view text = trim(input.start());
  const std::string_view rest = trim(text.substr(text.empty() ? 0 : 1));
  const bool is_json = (text.starts_with('{') && rest.starts_with('"')) ||
                       (text.starts_with('[') && rest.find_first_of("{[") == 0);
  if (!is_json) {
    return std::nullopt;
  }
  return TableSyntax{',', [name = input.name(), has_list = holds_json_list(text)] {
                       return std::make_unique<JsonSplitter>(name, has_list);
                     }};
}

}  // namespace wattbench
