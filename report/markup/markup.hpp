#pragma once

#include <string>
#include <vector>

#include "report/terminal/table.hpp"

// Text and tables for documents, with all that would be taken for markup escaped.
namespace wattbench {

std::string markdown_paragraph(const std::string& text);
std::string markdown_table(const std::string& caption, const std::vector<TableColumn>& columns,
                           const TableRows& rows);

/// The LaTeX needs no package.
std::string latex_text(const std::string& text);
std::string latex_table(const std::string& caption, const std::vector<TableColumn>& columns,
                        const TableRows& rows);

}  // namespace wattbench
