// Builds the look-up tables that layout.h describes, for the host's decoder and the kernels.
#pragma once

#include "jpeg/header.hpp"

namespace mjpegcl::jpeg {

/// How many entries build_tables() writes: a multiple of 64.
std::size_t table_entries(std::span<const TablePair> pairs);

void build_tables(std::span<const TablePair> pairs, std::uint32_t* tables);

/// What layout::Component::long_ac_codes is for a component that uses this one of the pairs.
std::uint32_t long_ac_codes(std::span<const TablePair> pairs, std::size_t pair);

struct Code {
  std::uint32_t bits = 0;
  int length = 0; ///< Zero if the table lacks the symbol.
};

Code find_code(const HuffmanSpec& table, std::uint8_t symbol);

/// The length of the table's shortest code.
int shortest_code(const HuffmanSpec& table);

} // namespace mjpegcl::jpeg
