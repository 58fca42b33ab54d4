// Moves elements and bits without looking at them. A width of 0 is a bitmap's.
#pragma once

#include <span>

#include "cpu/kernels/kernel.h"
#include "cpu/runtime.h"
#include "cpu/tile_program.h"

namespace vc::cpu {

// out[i] = source[positions[i]]. The positions rise, so `out` may be the source.
void take(const std::uint8_t* source,
          unsigned width,
          std::span<const std::uint32_t> positions,
          std::uint8_t* out);

// Writes the first `count` elements at `position`. Bits follow the rules of append_bits().
void append(Blocks source,
            unsigned width,
            std::uint64_t count,
            std::uint8_t* target,
            std::uint64_t position);

// Where a kernel can read whole blocks of these rows in place, or null if it cannot.
const std::uint8_t* find_in_place(const Column& column, Part part, const Rows& rows);

// A row number past the column's end gives any value.
void fetch(const Column& column,
           Part part,
           Blocks row_numbers,
           std::size_t count,
           std::uint8_t* out);

}  // namespace vc::cpu
