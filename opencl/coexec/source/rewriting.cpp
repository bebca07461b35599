#include "opencl/coexec/source/rewriting.hpp"

#include <algorithm>
#include <set>

namespace wattbench::coexec {
namespace {

/// The last component of each argument is the answer for dimensions that do not exist.
constexpr std::string_view prelude = R"(
#define WATTBENCH_PARAMETERS ulong4 wattbench_offset, ulong4 wattbench_items, ulong4 wattbench_groups, ulong4 wattbench_first
#define WATTBENCH_ARGUMENTS wattbench_offset, wattbench_items, wattbench_groups, wattbench_first
size_t wattbench_along(uint axis, ulong4 values) {
  return axis == 0 ? values.x : axis == 1 ? values.y : axis == 2 ? values.z : values.w;
}
size_t wattbench_group_id(uint axis, ulong4 first) { return get_group_id(axis) + wattbench_along(axis, first); }
size_t wattbench_linear_id(ulong4 offset, ulong4 items) {
  return ((get_global_id(2) - offset.z) * items.y + get_global_id(1) - offset.y) * items.x + get_global_id(0) - offset.x;
}
#define get_global_offset(axis) wattbench_along(axis, wattbench_offset)
#define get_global_size(axis) wattbench_along(axis, wattbench_items)
#define get_num_groups(axis) wattbench_along(axis, wattbench_groups)
#define get_group_id(axis) wattbench_group_id(axis, wattbench_first)
#define get_global_linear_id() wattbench_linear_id(wattbench_offset, wattbench_items)
)";

bool asks_for_geometry(const Definition* definition) {
  constexpr std::array<std::string_view, 5> built_ins{
      "get_global_offset", "get_global_size", "get_num_groups", "get_group_id", "get_global_linear_id"};
  const bool pastes = mentions(definition->body, "##");
  return std::ranges::any_of(definition->body, [&](std::string_view word) {
    return std::ranges::any_of(built_ins, [&](std::string_view name) {
      return name == word || (pastes && word.starts_with("get") && name.starts_with(word));
    });
  });
}

/// Maps a position in the source to the number of characters to replace there, and their replacement.
using Edits = std::map<const char*, std::pair<std::size_t, std::string>>;

/// Extends the list of parameters or arguments that follows each name in `functions`.
void extend_lists(TokenSpan tokens, bool is_code, const std::set<std::string_view>& functions, Edits& edits) {
  int depth = is_code ? 0 : 1;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    depth += static_cast<int>(tokens[index] == "{") - static_cast<int>(tokens[index] == "}");
    if (!functions.contains(tokens[index]) || token_at(tokens, index + 1) != "(") {
      continue;
    }
    const std::size_t close = partner_of(tokens, index + 1);
    if (close == tokens.size()) {
      continue;
    }
    const std::string extra = depth == 0 ? "WATTBENCH_PARAMETERS" : "WATTBENCH_ARGUMENTS";
    if (close == index + 3 && tokens[close - 1] == "void") {
      edits[tokens[close - 1].data()] = {tokens[close - 1].size(), extra};
    } else {
      edits[tokens[close].data()] = {0, (close == index + 2 ? "" : ", ") + extra};
    }
  }
}

}  // namespace

std::optional<std::string> rewrite_for_parts(const Outline& outline) {
  if (std::ranges::none_of(outline.reach_of("").definitions, asks_for_geometry)) {
    return std::nullopt;
  }
  std::set<std::string_view> functions;
  for (const auto& [name, definition] : outline.definitions()) {
    if (!outline.is_macro(name) &&
        std::ranges::any_of(outline.reach_of(name).definitions, asks_for_geometry)) {
      functions.insert(name);
    }
  }
  Edits edits;
  extend_lists(outline.lexed().code, true, functions, edits);
  for (const auto& [name, definition] : outline.definitions()) {
    if (definition.is_macro) {
      extend_lists(definition.body, false, functions, edits);
    }
  }
  std::string text(prelude);
  const char* copied = outline.text().data();
  for (const auto& [position, edit] : edits) {
    text.append(copied, position).append(edit.second);
    copied = position + edit.first;
  }
  return text.append(copied, outline.text().data() + outline.text().size());
}

GeometryArguments geometry_arguments(const Geometry& whole, const Box& part) {
  const auto padded = [](const Triple& values, std::uint64_t beyond) {
    return std::array<std::uint64_t, 4>{values[0], values[1], values[2], beyond};
  };
  return {padded(whole.offset, 0), padded(whole.global, 1), padded(whole.groups(), 1), padded(part.first, 0)};
}

}  // namespace wattbench::coexec
