#include "core/host_column.h"

#include <array>
#include <cstring>

#include "core/bitmap.h"
#include "core/error.h"

namespace vc {

HostStorage::HostStorage(Type type,
                         const std::vector<Chunk>& chunks,
                         std::shared_ptr<const void> owner)
    : owner_(std::move(owner)) {
  for (const Chunk& chunk : chunks) {
    if (chunk.rows > kMaxRows - rows()) {
      fail(ErrorKind::Unsupported, "a column may have at most 2^48 rows");
    }
    if (chunk.rows != 0) {
      chunks_.push_back(chunk);
      starts_.push_back(rows() + chunk.rows);
      bytes_ += buffer_bytes(byte_width(type), chunk.rows) +
                (chunk.validity != nullptr ? buffer_bytes(0, chunk.rows) : 0);
    }
  }
}

Column make_host_column(Type type,
                        const std::vector<Chunk>& chunks,
                        std::shared_ptr<const void> owner) {
  auto storage = std::make_shared<HostStorage>(type, chunks, std::move(owner));
  const bool may_have_nulls =
      type == Type::Null ||
      std::ranges::any_of(chunks, [](const Chunk& chunk) { return chunk.validity != nullptr; });
  return {.type = type,
          .rows = storage->rows(),
          .statistics = {.range = full_range(type), .may_have_nulls = may_have_nulls},
          .storage = std::move(storage)};
}

Column make_host_column(Type type,
                        std::uint64_t rows,
                        const HostBuffer& values,
                        const HostBuffer& validity) {
  return make_host_column(type,
                          {{.values = values.get(), .validity = validity.get(), .rows = rows}},
                          std::make_shared<std::pair<HostBuffer, HostBuffer>>(values, validity));
}

Column make_host_column(const Scalar& only_row) {
  static constexpr std::uint8_t kNoneValid = 0;
  auto value = std::make_shared<std::array<std::uint8_t, 8>>();
  store_element(value->data(), 0, only_row.bits());
  const Chunk chunk{
      .values = value->data(), .validity = only_row.valid ? nullptr : &kNoneValid, .rows = 1};
  return make_host_column(only_row.type, {chunk}, value);
}

Column make_host_column(std::vector<std::int64_t> values) {
  const auto owned = std::make_shared<std::vector<std::int64_t>>(std::move(values));
  return make_host_column(Type::Int64, owned->size(),
                          HostBuffer(owned, reinterpret_cast<std::uint8_t*>(owned->data())));
}

void copy_validity(const Column& column,
                   std::uint64_t begin,
                   std::uint64_t end,
                   std::uint8_t* out) {
  if (column.type == Type::Null) {
    std::fill_n(out, buffer_bytes(0, end - begin), 0);
    return;
  }
  column.stored_as<HostStorage>()->for_each_piece(
      begin, end, [&](const Chunk& piece, std::uint64_t position) {
        append_bits(piece.validity, piece.offset, piece.rows, out, position);
      });
}

void copy_values(const Column& column, std::uint64_t begin, std::uint64_t end, std::uint8_t* out) {
  if (column.type == Type::Null) {
    copy_validity(column, begin, end, out);
    return;
  }
  const std::uint64_t width = byte_width(column.type);
  column.stored_as<HostStorage>()->for_each_piece(
      begin, end, [&](const Chunk& piece, std::uint64_t position) {
        if (width == 0) {
          append_bits(piece.values, piece.offset, piece.rows, out, position);
        } else {
          std::memcpy(out + (position * width), piece.values + (piece.offset * width),
                      piece.rows * width);
        }
      });
}

void copy_rows(const Column& column,
               std::uint64_t begin,
               std::uint64_t end,
               std::uint8_t* values,
               std::uint8_t* validity) {
  if (values != nullptr) {
    copy_values(column, begin, end, values + buffer_bytes(byte_width(column.type), begin));
  }
  if (validity != nullptr) {
    copy_validity(column, begin, end, validity + buffer_bytes(0, begin));
  }
}

}  // namespace vc
