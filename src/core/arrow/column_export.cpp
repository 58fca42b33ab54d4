#include "core/arrow/column_export.h"

#include <numeric>

#include "core/arrow/layouts.h"
#include "core/bitmap.h"
#include "core/host_column.h"
#include "core/string_encoder.h"

namespace vc {
namespace {

constexpr std::uint64_t kMostNarrowBytes = std::numeric_limits<std::int32_t>::max();
// Views see the bytes through windows that start this far apart.
constexpr std::uint64_t kWindowBytes = 1 << 30;

// A primitive column's rows as one array that any consumer can read.
struct Readable {
  [[nodiscard]] bool is_valid(std::uint64_t row) const {
    return chunk.validity == nullptr || get_bit(chunk.validity, chunk.offset + row);
  }
  template <typename T>
  [[nodiscard]] T at(std::uint64_t row) const {
    return load_element<T>(chunk.values, chunk.offset + row);
  }
  // For a type that is unsigned or 64 bits wide.
  [[nodiscard]] std::uint64_t word(std::uint64_t row) const {
    return with_unsigned(width, [&]<typename T>(T) -> std::uint64_t { return at<T>(row); });
  }

  Chunk chunk;
  unsigned width = 0;
  std::shared_ptr<const void> owner{};
};

Readable copied(const Column& column, const ColumnReader& reader) {
  const unsigned width = byte_width(column.type);
  const HostBuffer values = allocate_host_buffer(buffer_bytes(width, column.rows));
  const HostBuffer validity = column.statistics.may_have_nulls
                                  ? allocate_host_buffer(buffer_bytes(0, column.rows))
                                  : nullptr;
  reader.read(column, values.get(), validity.get());
  return {.chunk = {.values = values.get(), .validity = validity.get(), .rows = column.rows},
          .width = width,
          .owner = std::make_shared<std::pair<HostBuffer, HostBuffer>>(values, validity)};
}

// With `from_start`, the rows have no offset.
Readable readable(const Column& column, const ColumnReader& reader, bool from_start = true) {
  if (const auto* storage = column.stored_as<HostStorage>();
      storage != nullptr && column.rows != 0) {
    const unsigned width = byte_width(column.type);
    Chunk chunk = storage->from(0);
    chunk.validity = column.statistics.may_have_nulls ? chunk.validity : nullptr;
    if (chunk.rows == column.rows && is_aligned_to(chunk.values, std::max(width, 1U)) &&
        (chunk.offset == 0 || !from_start)) {
      return {.chunk = chunk, .width = width, .owner = column.storage};
    }
  }
  return copied(column, reader);
}

// The same rows and validity, with `value(row)` for each valid one.
template <typename T, typename Value>
LaidOut converted(const Readable& source, ThreadPool& threads, const Value& value) {
  const HostBuffer values = allocate_host_buffer(source.chunk.rows * sizeof(T));
  threads.for_each_range(source.chunk.rows, [&](std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t row = begin; row < end; ++row) {
      store_element(values.get(), row, source.is_valid(row) ? static_cast<T>(value(row)) : T{});
    }
  });
  return {.rows = source.chunk.rows,
          .buffers = {source.chunk.validity, values.get()},
          .owners = {source.owner, values}};
}

LaidOut lay_out_decimals(const Field& field, const Column& column, const ColumnReader& reader) {
  const Readable low = readable(column, reader);
  const Readable high = column.high ? readable(*column.high, reader) : low;
  const auto units = [&](std::uint64_t row) {
    return join_words(low.at<std::int64_t>(row), column.high ? high.at<std::int64_t>(row) : 0);
  };
  const unsigned width = decimal_width(field.layout.format);
  if (width == 16) {
    return converted<Int128>(low, reader.threads, units);
  }
  return width == 8 ? converted<std::int64_t>(low, reader.threads, units)
                    : converted<std::int32_t>(low, reader.threads, units);
}

StringSource source_of(const Readable& codes, const HostStrings& host) {
  return {.rows = codes.chunk.rows,
          .read = [&](std::uint64_t row, std::span<std::string_view> out) {
            for (std::string_view& text : out) {
              text = codes.is_valid(row) ? host[codes.word(row)] : "";
              ++row;
            }
          }};
}

LaidOut lay_out_views(const Readable& codes, const HostStrings& host, ThreadPool& threads) {
  LaidOut out = converted<StringView>(codes, threads, [&](std::uint64_t row) {
    const std::string_view text = host[codes.word(row)];
    const auto begin = load_element<std::uint64_t>(host.begins.get(), codes.word(row));
    StringView view{.size = static_cast<std::int32_t>(text.size())};
    const bool is_inline = view.size <= StringView::kMostInline;
    text.copy(reinterpret_cast<char*>(&view) + sizeof(view.size), is_inline ? text.size() : 4);
    if (!is_inline) {
      view.buffer = static_cast<std::int32_t>(begin / kWindowBytes);
      view.offset = static_cast<std::int32_t>(begin % kWindowBytes);
    }
    return view;
  });
  const auto sizes = std::make_shared<std::vector<std::uint64_t>>();
  for (std::uint64_t begin = 0; begin <= host.size; begin += kWindowBytes) {
    out.buffers.push_back(host.bytes.get() + begin);
    sizes->push_back(std::min(host.size - begin, kMostNarrowBytes));
  }
  out.buffers.push_back(sizes->data());
  out.owners.insert(out.owners.end(), {sizes, host.bytes});
  return out;
}

LaidOut lay_out_strings(std::string_view format,
                        const Readable& codes,
                        const HostStrings& host,
                        ThreadPool& threads) {
  if (format[0] == 'v') {
    return lay_out_views(codes, host, threads);
  }
  const HostStrings packed = pack_strings(source_of(codes, host), threads).first;
  return {.rows = codes.chunk.rows,
          .buffers = {codes.chunk.validity, packed.begins.get(), packed.bytes.get()},
          .has_offsets = true,
          .owners = {codes.owner, packed.begins, packed.bytes}};
}

// Consumers want a dictionary's values to differ, so Strings that may repeat are encoded again.
LaidOut lay_out_dictionary(const Field& field, const Column& column, const ColumnReader& reader) {
  Readable codes = readable(column, reader);
  std::shared_ptr<const HostStrings> host = column.strings->host;
  std::optional<Readable> recoded;
  if (!column.strings->is_sorted) {
    const Column distinct =
        encode_distinct({.rows = host->count,
                         .read =
                             [&](std::uint64_t code, std::span<std::string_view> out) {
                               std::ranges::generate(out, [&] { return (*host)[code++]; });
                             }},
                        reader.threads);
    recoded = readable(distinct, reader);
    host = distinct.strings->host;
  }
  std::vector<std::uint32_t> places(host->count);
  std::iota(places.begin(), places.end(), 0);
  const std::vector<std::uint32_t> listing = host->listing.value_or(places);
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    places[listing[place]] = place;
  }
  LaidOut out = with_unsigned(byte_width(field.layout.indices), [&]<typename T>(T) {
    return converted<T>(codes, reader.threads, [&](std::uint64_t row) {
      return places[recoded ? recoded->word(codes.word(row)) : codes.word(row)];
    });
  });
  const Readable listed{.chunk = {.values = reinterpret_cast<const std::uint8_t*>(listing.data()),
                                  .rows = listing.size()},
                        .width = sizeof(listing[0])};
  out.dictionary = std::make_shared<const LaidOut>(
      lay_out_strings(field.layout.format, listed, *host, reader.threads));
  return out;
}

}  // namespace

Field with_fitting_layout(Field field, const Column& column) {
  ArrowLayout& layout = field.layout;
  layout.format = layout.format.empty() ? field.type.arrow_format() : layout.format;
  if (!field.type.is_text()) {
    layout = {.format = layout.format};
    return field;
  }
  const Strings& strings = *column.strings;
  const bool has_dictionary = layout.indices != Type::Null;
  if (has_dictionary && !full_range(layout.indices).contains(strings.count() - 1)) {
    layout.indices = Type::Int32;
  }
  const bool is_too_large =
      layout.format[0] == 'v'
          ? strings.longest >= kWindowBytes
          : (has_dictionary ? strings.bytes.rows : strings.longest) > kMostNarrowBytes;
  if (is_too_large) {
    layout.format = field.type.kind == Kind::String ? "U" : "Z";
  }
  return field;
}

LaidOut lay_out(const Field& field, const Column& column, const ColumnReader& reader) {
  if (field.type == Type::Null) {
    return {.rows = column.rows};
  }
  if (field.type.is_text()) {
    const Column at_hand = reader.fetch_strings(column);
    return field.layout.indices != Type::Null
               ? lay_out_dictionary(field, at_hand, reader)
               : lay_out_strings(field.layout.format, readable(at_hand, reader),
                                 *at_hand.strings->host, reader.threads);
  }
  if (field.type.is_decimal()) {
    return lay_out_decimals(field, column, reader);
  }
  const Readable rows = readable(column, reader, field.layout.format == "tdm");
  if (field.layout.format == "tdm") {
    return converted<std::int64_t>(rows, reader.threads, [&](std::uint64_t row) {
      return rows.at<std::int32_t>(row) * kMillisecondsADay;
    });
  }
  return {.rows = column.rows,
          .offset = rows.chunk.offset,
          .buffers = {rows.chunk.validity, rows.chunk.values},
          .owners = {rows.owner}};
}

}  // namespace vc
