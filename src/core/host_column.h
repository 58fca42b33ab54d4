#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/column.h"
#include "core/host_buffer.h"
#include "core/scalar.h"

namespace vc {

// A run of rows in Arrow's layout, in memory that someone else may own.
struct Chunk {
  const std::uint8_t* values = nullptr;    // Null only for the null type.
  const std::uint8_t* validity = nullptr;  // Null if every row is valid.
  std::uint64_t offset = 0;                // In rows, for both buffers.
  std::uint64_t rows = 0;

  [[nodiscard]] Chunk from(std::uint64_t row) const {
    return {.values = values, .validity = validity, .offset = offset + row, .rows = rows - row};
  }
};

// A column in host memory: any number of ragged chunks.
class HostStorage : public Storage {
 public:
  HostStorage(Type type, const std::vector<Chunk>& chunks, std::shared_ptr<const void> owner);

  [[nodiscard]] std::uint64_t bytes() const override { return bytes_; }
  [[nodiscard]] std::uint64_t rows() const { return starts_.back(); }
  // Without an owner, the memory lasts only for the call that brought it.
  [[nodiscard]] bool has_owner() const { return owner_ != nullptr; }

  // The rest of the chunk that holds this row.
  [[nodiscard]] Chunk from(std::uint64_t row) const {
    const std::size_t index = chunk_of(row);
    return chunks_[index].from(row - starts_[index]);
  }

  // Calls `visit(piece, rows_before_it)` for the pieces of chunks that make up rows [begin, end).
  template <typename Visit>
  void for_each_piece(std::uint64_t begin, std::uint64_t end, const Visit& visit) const {
    std::size_t index = chunk_of(begin);
    for (std::uint64_t row = begin; row < end; ++index) {
      Chunk piece = chunks_[index].from(row - starts_[index]);
      piece.rows = std::min(end, starts_[index + 1]) - row;
      visit(piece, row - begin);
      row += piece.rows;
    }
  }

 private:
  // Without branches, which random rows would mispredict.
  [[nodiscard]] std::size_t chunk_of(std::uint64_t row) const {
    std::size_t index = 0;
    for (std::size_t left = chunks_.size(); left > 1; left -= left / 2) {
      index += starts_[index + (left / 2)] <= row ? left / 2 : 0;
    }
    return index;
  }

  std::vector<Chunk> chunks_;
  std::vector<std::uint64_t> starts_{0};
  std::uint64_t bytes_ = 0;
  std::shared_ptr<const void> owner_;
};

// `owner` keeps the chunks' memory alive.
Column make_host_column(Type type,
                        const std::vector<Chunk>& chunks,
                        std::shared_ptr<const void> owner);
Column make_host_column(Type type,
                        std::uint64_t rows,
                        const HostBuffer& values,
                        const HostBuffer& validity = nullptr);
Column make_host_column(const Scalar& only_row);
Column make_host_column(std::vector<std::int64_t> values);

// Rows [begin, end) of a host column, written from the start of `out`.
void copy_validity(const Column& column, std::uint64_t begin, std::uint64_t end, std::uint8_t* out);
void copy_values(const Column& column, std::uint64_t begin, std::uint64_t end, std::uint8_t* out);
// Both, each to its own place in buffers for the whole column. `begin` is a multiple of 8, and a
// null pointer skips that part.
void copy_rows(const Column& column,
               std::uint64_t begin,
               std::uint64_t end,
               std::uint8_t* values,
               std::uint8_t* validity);

// So many rows are still in the first-level cache for a second look.
inline constexpr std::uint64_t kRunRows = 2048;

// As HostStorage::for_each_piece(), in short runs.
template <typename Visit>
void for_each_run(const Column& column,
                  std::uint64_t begin,
                  std::uint64_t end,
                  const Visit& visit) {
  column.stored_as<HostStorage>()->for_each_piece(
      begin, end, [&](const Chunk& piece, std::uint64_t position) {
        for (std::uint64_t done = 0; done < piece.rows; done += kRunRows) {
          Chunk run = piece.from(done);
          run.rows = std::min(kRunRows, run.rows);
          visit(run, position + done);
        }
      });
}

// Calls `visit(begin, end)` for a few thousand rows in all. Both ends are among them, which is
// exact for sorted data.
template <typename Visit>
void for_each_sample(std::uint64_t rows, const Visit& visit) {
  constexpr std::uint64_t kSamples = 64;
  const std::uint64_t length = std::min<std::uint64_t>(rows, 64);
  for (std::uint64_t i = 0; i < kSamples; ++i) {
    const std::uint64_t begin = (rows - length) * i / (kSamples - 1);
    visit(begin, begin + length);
  }
}

}  // namespace vc
