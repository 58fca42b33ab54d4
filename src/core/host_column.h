#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/column.h"
#include "core/scalar.h"

namespace vc {

// A run of rows in Arrow's layout, in memory that someone else may own.
struct Chunk {
  const std::uint8_t* values = nullptr;    // Null only for the null type.
  const std::uint8_t* validity = nullptr;  // Null if every row is valid.
  std::uint64_t offset = 0;                // In rows, for both buffers.
  std::uint64_t rows = 0;
};

// A column in host memory: any number of ragged chunks.
class HostStorage final : public Storage {
 public:
  HostStorage(Type type, const std::vector<Chunk>& chunks, std::shared_ptr<const void> owner);

  [[nodiscard]] std::uint64_t bytes() const override { return bytes_; }
  [[nodiscard]] std::uint64_t rows() const { return starts_.back(); }

  // Calls `visit(piece, rows_before_it)` for the pieces of chunks that make up rows [begin, end).
  template <typename Visit>
  void for_each_piece(std::uint64_t begin, std::uint64_t end, const Visit& visit) const {
    auto index = std::ranges::upper_bound(starts_, begin) - starts_.begin() - 1;
    for (std::uint64_t row = begin; row < end; ++index) {
      Chunk piece = chunks_[index];
      piece.offset += row - starts_[index];
      piece.rows = std::min(end, starts_[index + 1]) - row;
      visit(piece, row - begin);
      row += piece.rows;
    }
  }

 private:
  std::vector<Chunk> chunks_;
  std::vector<std::uint64_t> starts_{0};
  std::uint64_t bytes_ = 0;
  std::shared_ptr<const void> owner_;
};

// `owner` keeps the chunks' memory alive.
Column make_host_column(Type type,
                        const std::vector<Chunk>& chunks,
                        std::shared_ptr<const void> owner);
Column make_host_column(const Scalar& only_row);

// Rows [begin, end) of a host column, written from the start of `out`.
void copy_validity(const Column& column, std::uint64_t begin, std::uint64_t end, std::uint8_t* out);
void copy_values(const Column& column, std::uint64_t begin, std::uint64_t end, std::uint8_t* out);

}  // namespace vc
