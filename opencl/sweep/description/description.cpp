#include "opencl/sweep/description/description.hpp"

#include <algorithm>

#include "base/text/quantity.hpp"

namespace wattbench::sweep {
namespace {

namespace fs = std::filesystem;

Formula formula_in(const Setting& setting, bool has_index = false) {
  return setting.as([has_index](const std::string& text) { return Formula(text, has_index); });
}

void refuse_misplaced_keys(const Setting& table, const Argument& argument) {
  const std::map<std::string, std::pair<bool, const char*>> rules{
      {"value", {!argument.buffer, "a scalar argument; a buffer takes fill"}},
      {"count", {argument.buffer.has_value(), R"(a buffer; add buffer = "in", "out", "inout" or "local")"}},
      {"fill", {argument.is_sent(), "an in or inout buffer"}},
      {"expect", {argument.is_fetched(), "an out or inout buffer"}},
      {"tolerance", {argument.expected.has_value(), "a buffer that has expect"}}};
  for (const Setting& entry : table.entries()) {
    if (const auto rule = rules.find(entry.key); rule != rules.end() && !rule->second.first) {
      entry.refuse(fmt::format("this is only for {}", rule->second.second));
    }
  }
}

Argument argument_in(const Setting& table) {
  Argument argument{.count = Formula("items")};
  std::optional<Type> type;
  read_entries(table,
               {{"name", [](const Setting& /*for the reader*/) {}},
                {"type", [&](const Setting& entry) { type = entry.as(parse_word<Type>); }},
                {"buffer", [&](const Setting& entry) { argument.buffer = entry.as(parse_word<Buffer>); }},
                {"count", [&](const Setting& entry) { argument.count = formula_in(entry); }},
                {"value", [&](const Setting& entry) { argument.value = formula_in(entry); }},
                {"fill",
                 [&](const Setting& entry) {
                   if (!equal_ignoring_case(trim(entry.text()), "random")) {
                     argument.value = formula_in(entry, true);
                   }
                 }},
                {"expect", [&](const Setting& entry) { argument.expected = formula_in(entry, true); }},
                {"tolerance", [&](const Setting& entry) {
                   argument.tolerance = entry.as(parse_number);
                   if (argument.tolerance < 0) {
                     entry.refuse("it cannot be negative");
                   }
                 }}});
  if (!type) {
    table.refuse("give its type, as in type = \"float\"");
  }
  argument.type = *type;
  refuse_misplaced_keys(table, argument);
  if (!argument.buffer) {
    argument.count = Formula("1");
    if (!argument.value) {
      table.refuse(R"(give a value, as in value = "global", or make it a buffer, as in buffer = "in")");
    }
  }
  return argument;
}

/// Returns three global sizes, the largest of which has about a million work-items.
std::vector<std::uint64_t> default_sizes(int dimensions) {
  const std::array<std::vector<std::uint64_t>, 3> sizes{
      {{1024, 32768, 1048576}, {32, 256, 1024}, {8, 32, 96}}};
  return sizes.at(static_cast<std::size_t>(dimensions - 1));
}

}  // namespace

double bytes_of(const Argument& argument, const Shape& shape) {
  const double count = std::ceil(argument.count.at(shape).value());
  if (!std::isfinite(count) || count < 1) {
    throw InputError("a buffer's count is {} at the global size {}; it must be at least 1", count,
                     shape.global);
  }
  constexpr std::array type_bytes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return count * type_bytes.at(static_cast<std::size_t>(argument.type));
}

std::string read_source(const fs::path& file) {
  std::error_code error;
  const auto text = fs::is_regular_file(file, error) ? read_text(file) : std::nullopt;
  if (!text) {
    throw InputError("cannot read the kernel's source, {}", file.string());
  }
  if (text->find('\0') != std::string::npos) {
    throw InputError("{} is not UTF-8 text; save it as UTF-8", file.string());
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  return text->substr(text->starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

Description read_description(const fs::path& file) {
  const bool is_source = !equal_ignoring_case(file.extension().string(), ".toml");
  const fs::path toml = is_source ? fs::path(file).replace_extension(".toml") : file;
  if (std::error_code error; is_source && !fs::exists(toml, error)) {
    throw InputError("{} needs a description of its arguments in {}; see docs/sweep.md", file.string(),
                     toml.string());
  }
  Description kernel{.function = toml.stem(),
                     .source_file = is_source ? file : fs::path(file).replace_extension(".cl")};
  const Setting root = read_toml(toml);
  read_entries(
      root,
      {{"kernel", [&](const Setting& entry) { kernel.function = trim(entry.text()); }},
       {"source",
        [&](const Setting& entry) {
          kernel.source_file = toml.parent_path() / entry.text();
          if (std::error_code error; is_source && !fs::equivalent(file, kernel.source_file, error)) {
            entry.refuse(fmt::format("this names a different file from {}", file.string()));
          }
        }},
       {"options", [&](const Setting& entry) { kernel.options = entry.text(); }},
       {"dimensions",
        [&](const Setting& entry) { kernel.dimensions = static_cast<int>(entry.as(parse_integer, 1, 3)); }},
       {"global", [&](const Setting& entry) { kernel.global_sizes = global_sizes_in(entry); }},
       {"local", [&](const Setting& entry) { kernel.local_sizes = local_sizes_in(entry); }},
       {"operations", [&](const Setting& entry) { kernel.operations = formula_in(entry); }},
       {"unit", [&](const Setting& entry) { kernel.unit = printable(entry.text()); }},
       {"argument", [&](const Setting& entry) {
          std::ranges::transform(entry.elements(), std::back_inserter(kernel.arguments), argument_in);
        }}});
  if (kernel.arguments.empty()) {
    root.refuse("describe each of the kernel's arguments, in order, under a line [[argument]]");
  }
  if (kernel.global_sizes.empty()) {
    kernel.global_sizes = default_sizes(kernel.dimensions);
  }
  kernel.source = read_source(kernel.source_file);
  return kernel;
}

}  // namespace wattbench::sweep
