#include "cpu/movement.h"

#include "core/host_column.h"

namespace vc::cpu {
namespace {

// `get` is a copy, because the compiler must assume that a store changes anything behind a pointer.
template <typename Get>
void write_bits(std::size_t count, std::uint8_t* out, Get get) {
  for (std::size_t first = 0; first < count; first += kBlock) {
    std::uint64_t word = 0;
    for (std::size_t i = std::min(count, first + kBlock); i-- > first;) {
      word = (2 * word) + (get(i) ? 1 : 0);
    }
    store_element(out, first / kBlock, word);
  }
}

template <typename Get>
void write_elements(std::size_t count, std::uint8_t* out, Get get) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    store_element(out, i, get(i));
  }
}

const std::uint8_t* buffer_of(const Chunk& chunk, Part part) {
  return part == Part::Values ? chunk.values : chunk.validity;
}

// As in a slice, or the codes of strings that no step has moved.
bool are_consecutive(Blocks numbers, std::size_t count, std::uint64_t end) {
  const auto start_by = [=](std::size_t i) {
    return load_element<std::uint64_t>(numbers.data, i) - i;
  };
  if (numbers.stride == 0 || count < kBlock || count > end || start_by(0) > end - count ||
      start_by(count - 1) != start_by(0)) {
    return false;
  }
  std::uint64_t differences = 0;
  for (std::size_t i = 0; i < count; ++i) {
    differences |= start_by(i) ^ start_by(0);
  }
  return differences == 0;
}

// `locate` gives a chunk that starts at the i-th row wanted.
template <typename Locate>
void fetch_located(Part part, unsigned width, std::size_t count, std::uint8_t* out, Locate locate) {
  if (width == 0) {
    write_bits(count, out, [=](std::size_t i) {
      const Chunk chunk = locate(i);
      return buffer_of(chunk, part) == nullptr || get_bit(buffer_of(chunk, part), chunk.offset);
    });
    return;
  }
  with_unsigned(width, [&]<typename T>(T) {
    write_elements(count, out, [=](std::size_t i) {
      const Chunk chunk = locate(i);
      return load_element<T>(chunk.values, chunk.offset);
    });
  });
}

}  // namespace

void take(const std::uint8_t* source,
          unsigned width,
          std::span<const std::uint32_t> positions,
          std::uint8_t* out) {
  const std::uint32_t* at = positions.data();
  if (width == 0) {
    write_bits(positions.size(), out, [=](std::size_t i) { return get_bit(source, at[i]); });
    return;
  }
  with_unsigned(width, [&]<typename T>(T) {
    write_elements(positions.size(), out,
                   [=](std::size_t i) { return load_element<T>(source, at[i]); });
  });
}

void append(Blocks source,
            unsigned width,
            std::uint64_t count,
            std::uint8_t* target,
            std::uint64_t position) {
  const std::uint64_t step = source.stride == 0 ? kBlock : count;
  for (std::uint64_t done = 0; done < count; done += step) {
    const std::uint64_t run = std::min(step, count - done);
    if (width == 0) {
      append_bits(source.data, 0, run, target, position + done);
    } else {
      std::memcpy(target + ((position + done) * width), source.data, run * width);
    }
  }
}

const std::uint8_t* find_in_place(const Column& column, Part part, const Rows& rows) {
  const Chunk chunk = static_cast<const HostStorage&>(*column.storage).from(rows.begin);
  const std::uint8_t* buffer = buffer_of(chunk, part);
  const unsigned width = part == Part::Values ? byte_width(column.type) : 0;
  const bool is_aligned = width == 0 ? chunk.offset % 8 == 0 : is_aligned_to(buffer, width);
  return buffer != nullptr && is_aligned && chunk.rows >= rows.size() && rows.size() % kBlock == 0
             ? buffer + buffer_bytes(width, chunk.offset)
             : nullptr;
}

void fetch(const Column& column,
           Part part,
           Blocks row_numbers,
           std::size_t count,
           std::uint8_t* out) {
  const unsigned width = part == Part::Values ? byte_width(column.type) : 0;
  if (column.rows == 0 || (part == Part::Validity && !column.statistics.may_have_nulls)) {
    std::fill_n(out, buffer_bytes(width, count), 0xFF);
    return;
  }
  const auto& storage = static_cast<const HostStorage&>(*column.storage);
  const auto row = [numbers = Words(row_numbers), last = column.rows - 1](std::size_t i) {
    return std::min(numbers[i], last);
  };
  if (row_numbers.stride == 0 && count > kBlock) {
    Block same;
    fetch(column, part, row_numbers, kBlock, same.bytes.data());
    append({.data = same.bytes.data(), .stride = 0}, width, count, out, 0);
  } else if (are_consecutive(row_numbers, count, column.rows)) {
    (part == Part::Values ? copy_values : copy_validity)(column, row(0), row(0) + count, out);
  } else if (const Chunk whole = storage.from(0); whole.rows == column.rows) {
    fetch_located(part, width, count, out, [=](std::size_t i) { return whole.from(row(i)); });
  } else {
    fetch_located(part, width, count, out, [&](std::size_t i) { return storage.from(row(i)); });
  }
}

}  // namespace vc::cpu
