#include "core/arrow/column_import.h"

#include <array>
#include <bit>

#include "core/arrow/checks.h"
#include "core/arrow/layouts.h"
#include "core/bitmap.h"
#include "core/literal.h"
#include "core/string_encoder.h"

namespace vc {
namespace {

// Names for the types that users are likely to bring, by the start of their format.
std::string_view foreign_type_name(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kNames = {{
      {"w:", "fixed_size_binary"},
      {"d:", "decimal of 256 bits, or with a scale outside its digits"},
      {"e", "float16"},
      {"tt", "time"},
      {"ti", "interval"},
      {"+s", "struct"},
      {"+m", "map"},
      {"+u", "union"},
      {"+r", "run_end_encoded"},
      {"+", "list"},
      {"", "unknown"},
  }};
  return std::ranges::find_if(kNames,
                              [&](const auto& each) { return format.starts_with(each.first); })
      ->second;
}

// Producers often send one dictionary with every chunk.
bool is_same_array(const ArrowArray* a, const ArrowArray* b) {
  return a != nullptr && a->offset == b->offset && a->length == b->length &&
         a->null_count == b->null_count && b->buffers != nullptr && a->n_buffers > 1 &&
         std::ranges::equal(std::span(a->buffers, a->n_buffers),
                            std::span(b->buffers, std::max<std::int64_t>(b->n_buffers, 0)));
}

Int128 load_units(const std::uint8_t* values, std::uint64_t at, unsigned width) {
  if (width == 16) {
    return load_element<Int128>(values, at);
  }
  return width == 8 ? load_element<std::int64_t>(values, at)
                    : load_element<std::int32_t>(values, at);
}

// Copies the low words of decimals, nulls too. Returns whether that is all there is to each, and
// none is above `most` or below its negative.
template <typename Units>
bool copy_short_decimals(const Chunk piece, std::uint64_t most, std::uint8_t* out) {
  const std::uint8_t* values = piece.values + (piece.offset * sizeof(Units));
  std::uint64_t faults = 0;
  for (std::uint64_t i = 0; i < piece.rows; ++i) {
    const auto units = load_element<Units>(values, i);
    const auto low = static_cast<std::int64_t>(units);
    faults |= static_cast<std::uint64_t>((Int128{units} >> 64) ^ (low >> 63));
    faults |= static_cast<std::uint64_t>(low) + most > 2 * most ? 1 : 0;
    store_element(out, i, low);
  }
  return faults == 0;
}

// Keeps the order in which a dictionary's values came, for export.
void list_in_order(Column& values) {
  HostStrings host = *values.strings->host;
  std::vector<std::uint32_t>& listing = host.listing.emplace();
  std::vector<bool> is_listed(host.count);
  for (std::uint64_t row = 0; row < values.rows; ++row) {
    const Chunk at = values.stored_as<HostStorage>()->from(row);
    const unsigned width = byte_width(values.type);
    const std::uint64_t code = load_bits(at.values + (at.offset * width), width);
    if ((at.validity == nullptr || get_bit(at.validity, at.offset)) && !is_listed[code]) {
      is_listed[code] = true;
      listing.push_back(static_cast<std::uint32_t>(code));
    }
  }
  values.strings = make_strings(std::move(host), values.strings->longest, true);
}

}  // namespace

ColumnImporter::ColumnImporter(const ArrowSchema* schema, const Field* dictionary_of)
    : is_dictionary_values_(dictionary_of != nullptr) {
  require_live(schema);
  field_.name = schema->name != nullptr ? schema->name : "";
  field_.name = dictionary_of != nullptr ? dictionary_of->name : field_.name;
  const std::optional<DataType> type = DataType::from_arrow_format(schema->format);
  if (!type || (schema->dictionary != nullptr && is_dictionary_values_)) {
    fail(ErrorKind::Unsupported, "column '{}' has the unsupported type {} (Arrow format '{}')",
         field_.name, type ? "dictionary of dictionaries" : foreign_type_name(schema->format),
         schema->format);
  }
  require_arrow(schema->n_children == 0, field_.name, "the schema of a {} has children", *type);
  field_.type = *type;
  field_.nullable = (schema->flags & ARROW_FLAG_NULLABLE) != 0;
  field_.metadata = copy_metadata(schema->metadata, field_.name);
  field_.layout.format = schema->format;
  if (schema->dictionary != nullptr) {
    require_arrow(type->is_integer(), field_.name, "its dictionary has indices of {}", *type);
    values_ = std::make_shared<ColumnImporter>(ColumnImporter(schema->dictionary, &field_));
    field_.type = values_->field_.type;
    field_.layout = {.format = values_->field_.layout.format,
                     .indices = type->primitive,
                     .is_ordered = (schema->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0};
  }
}

std::uint64_t ColumnImporter::add(const ArrowArray* array, const Chunk* whole) {
  const bool has_strings = field_.type.is_text() && !values_;
  const std::int64_t buffers =
      field_.type == Type::Null && !values_ ? 0 : 2 + (has_strings ? 1 : 0);
  Chunk chunk = view_array(
      array, field_.name,
      {.buffers = buffers, .has_more_buffers = has_views(), .has_dictionary = values_ != nullptr});
  Extras extras{.buffers = {}, .end = array->offset + array->length};
  if (buffers != 0) {
    chunk.values = static_cast<const std::uint8_t*>(array->buffers[1]);
    require_arrow(chunk.values != nullptr || chunk.rows == 0, field_.name,
                  "its data buffer is null");
    extras.buffers = std::span(array->buffers, array->n_buffers).subspan(2);
  }
  if (whole != nullptr) {
    require_arrow(chunk.rows >= whole->offset + whole->rows, field_.name,
                  "it has {} rows and its batch needs {}", chunk.rows, whole->offset + whole->rows);
    chunk.offset += whole->offset;
    chunk.rows = whole->rows;
  }
  if (values_) {
    if (!is_same_array(last_dictionary_, array->dictionary)) {
      values_->add(array->dictionary);
      last_dictionary_ = array->dictionary;
    }
    extras.values = array->dictionary->length;
    extras.first_value = values_->starts_.back() - extras.values;
  }
  if (chunk.rows != 0) {
    chunks_.push_back(chunk);
    extras_.push_back(extras);
    starts_.push_back(starts_.back() + chunk.rows);
    bytes_ += (chunk.rows * (has_strings || field_.type.is_decimal()
                                 ? 16
                                 : std::max(byte_width(field_.type.primitive), 1U))) +
              (has_strings ? std::min(string_bytes(chunk, extras), kMaxRows) : 0);
  }
  return chunk.rows;
}

// Nothing has checked these numbers yet.
std::uint64_t ColumnImporter::string_bytes(const Chunk& chunk, const Extras& extras) const {
  std::uint64_t bytes = 0;
  if (has_views()) {
    for (std::size_t i = 0; i + 1 < extras.buffers.size() && extras.buffers.back() != nullptr;
         ++i) {
      bytes += load_element<std::uint64_t>(extras.buffers.back(), i);
    }
    return bytes;
  }
  const unsigned width = byte_width(offset_type(field_.layout.format));
  const auto offset = [&](std::uint64_t row) {
    return load_bits(chunk.values + (row * width), width);
  };
  return offset(chunk.offset + chunk.rows) - offset(chunk.offset);
}

template <typename Visit>
void ColumnImporter::for_each_piece(std::uint64_t begin,
                                    std::uint64_t end,
                                    const Visit& visit) const {
  for (std::size_t i = std::ranges::upper_bound(starts_, begin) - starts_.begin() - 1; begin < end;
       ++i) {
    Chunk piece = chunks_[i].from(begin - starts_[i]);
    piece.rows = std::min(piece.rows, end - begin);
    visit(piece, extras_[i], begin);
    begin += piece.rows;
  }
}

template <typename Visit>
void ColumnImporter::for_each_valid(std::uint64_t begin,
                                    std::uint64_t end,
                                    const Visit& visit) const {
  for_each_piece(begin, end, [&](const Chunk piece, const Extras& extras, std::uint64_t first) {
    for (std::uint64_t i = 0; i < piece.rows; ++i) {
      if (piece.validity == nullptr || get_bit(piece.validity, piece.offset + i)) {
        visit(piece, extras, piece.offset + i, first + i);
      }
    }
  });
}

// All are first taken to lie in their views, as a branch on that would often be mispredicted.
void ColumnImporter::read_views(const Chunk& piece,
                                const Extras& extras,
                                std::uint64_t first,
                                std::string_view* out) const {
  const std::uint8_t* views = piece.values + (piece.offset * sizeof(StringView));
  std::uint64_t outside = 0;
  for (std::size_t i = piece.rows; i-- > 0;) {
    const std::uint8_t* view = views + (i * sizeof(StringView));
    const bool is_valid = piece.validity == nullptr || get_bit(piece.validity, piece.offset + i);
    const std::uint32_t size = is_valid ? load_element<std::uint32_t>(view, 0) : 0;
    prefetch(view, kPrefetchBytes);
    out[i] = {reinterpret_cast<const char*>(view) + sizeof(size), size};
    outside = (2 * outside) + (size > StringView::kMostInline ? 1 : 0);
  }
  const std::span<const void* const> buffers = extras.buffers;
  for (; outside != 0; outside &= outside - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(outside));
    const auto view = load_element<StringView>(views, i);
    const auto buffer = static_cast<std::size_t>(view.buffer);
    require_arrow(view.size > 0 && view.offset >= 0 && buffer < buffers.size() - 1 &&
                      buffers[buffer] != nullptr && buffers.back() != nullptr &&
                      std::int64_t{view.offset} + view.size <=
                          load_element<std::int64_t>(buffers.back(), buffer),
                  field_.name, "the view in row {} is outside its buffers", first + i);
    out[i] = std::string_view(static_cast<const char*>(buffers[buffer]) + view.offset, view.size);
  }
}

template <typename Offset>
void ColumnImporter::read_offsets(const Chunk& piece,
                                  const Extras& extras,
                                  std::uint64_t first,
                                  std::string_view* out) const {
  const auto* data = static_cast<const char*>(extras.buffers[0]);
  const auto size = load_element<Offset>(piece.values, extras.end);
  for (std::size_t i = 0; i < piece.rows; ++i) {
    const bool is_valid = piece.validity == nullptr || get_bit(piece.validity, piece.offset + i);
    const auto begin = load_element<Offset>(piece.values, piece.offset + i);
    const auto end = load_element<Offset>(piece.values, piece.offset + i + 1);
    require_arrow(!is_valid || (begin >= 0 && begin <= end && end <= size &&
                                (begin == end || data != nullptr)),
                  field_.name, "the offsets of row {}, {} and {}, are outside its data", first + i,
                  begin, end);
    out[i] =
        is_valid && begin != end ? std::string_view(data + begin, end - begin) : std::string_view();
  }
}

void ColumnImporter::read_strings(std::uint64_t first, std::span<std::string_view> out) const {
  for_each_piece(first, first + out.size(),
                 [&](const Chunk& piece, const Extras& extras, std::uint64_t row) {
                   std::string_view* own = out.data() + (row - first);
                   if (has_views()) {
                     read_views(piece, extras, row, own);
                   } else if (offset_type(field_.layout.format) == Type::Int32) {
                     read_offsets<std::int32_t>(piece, extras, row, own);
                   } else {
                     read_offsets<std::int64_t>(piece, extras, row, own);
                   }
                 });
}

std::span<const std::uint8_t> ColumnImporter::views_from(std::uint64_t first) const {
  const std::size_t i = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
  return {chunks_[i].values + ((chunks_[i].offset + first - starts_[i]) * sizeof(StringView)),
          (starts_[i + 1] - first) * sizeof(StringView)};
}

HostBuffer ColumnImporter::validity() const {
  const Column viewed = make_host_column(Type::UInt8, chunks_, nullptr);
  if (!viewed.statistics.may_have_nulls) {
    return nullptr;
  }
  HostBuffer bits = allocate_host_buffer(buffer_bytes(0, viewed.rows));
  copy_validity(viewed, 0, viewed.rows, bits.get());
  return bits;
}

Column ColumnImporter::narrow_dates(ThreadPool& threads) const {
  const HostBuffer days = allocate_host_buffer(4 * starts_.back());
  threads.for_each_range(starts_.back(), [&](std::uint64_t begin, std::uint64_t end) {
    std::memset(days.get() + (4 * begin), 0, 4 * (end - begin));
    for_each_valid(begin, end, [&](const Chunk& chunk, const Extras&, auto at, auto row) {
      const auto time = load_element<std::int64_t>(chunk.values, at);
      const Int128 day = floor_div(time, kMillisecondsADay);
      require_arrow(day == static_cast<std::int32_t>(day), field_.name,
                    "the date64 {} is too far from 1970", time);
      store_element(days.get(), row, static_cast<std::int32_t>(day));
    });
  });
  return make_host_column(Type::Date, starts_.back(), days, validity());
}

bool ColumnImporter::copy_if_short(std::uint64_t begin,
                                   std::uint64_t end,
                                   std::uint8_t* words) const {
  const unsigned width = decimal_width(field_.layout.format);
  const auto most =
      static_cast<std::uint64_t>(std::min(field_.type.range().max, full_range(Type::Int64).max));
  const auto longer = width == 8 ? copy_short_decimals<std::int64_t> : copy_short_decimals<Int128>;
  const auto copy = width == 4 ? copy_short_decimals<std::int32_t> : longer;
  bool are_short = true;
  for_each_piece(begin, end, [&](const Chunk& piece, const Extras&, std::uint64_t first) {
    are_short = are_short && copy(piece, most, words + (8 * first));
  });
  return are_short;
}

Column ColumnImporter::split_decimals(ThreadPool& threads) const {
  const unsigned width = decimal_width(field_.layout.format);
  const Range range = field_.type.range();
  const HostBuffer valid = validity();
  std::atomic<bool> is_wide = false;
  const auto part = [&](bool is_high) {
    const HostBuffer words = allocate_host_buffer(8 * starts_.back());
    threads.for_each_range(starts_.back(), [&](std::uint64_t begin, std::uint64_t end) {
      if (!is_high && copy_if_short(begin, end, words.get())) {
        return;
      }
      std::memset(words.get() + (8 * begin), 0, valid ? 8 * (end - begin) : 0);
      bool needs_high = false;
      for_each_valid(begin, end, [&](const Chunk& chunk, const Extras&, auto at, auto row) {
        const Int128 units = load_units(chunk.values, at, width);
        require_arrow(range.contains(units), field_.name, "the {} in row {} has too many digits",
                      field_.type, row);
        const auto [low, high] = split_words(units);
        needs_high = needs_high || high != 0;
        store_element(words.get(), row, is_high ? high : low);
      });
      if (needs_high) {
        is_wide = true;
      }
    });
    return make_host_column(Type::Int64, starts_.back(), words, valid);
  };
  Column column = part(false);
  column.high = is_wide ? std::make_shared<const Column>(part(true)) : nullptr;
  return column;
}

Column ColumnImporter::decode(const Column& values, ThreadPool& threads) const {
  const std::uint64_t rows = starts_.back();
  const unsigned width = byte_width(values.type);
  std::vector<std::uint8_t> listed(buffer_bytes(width, values.rows));
  std::vector<std::uint8_t> listed_valid(buffer_bytes(0, values.rows));
  copy_rows(values, 0, values.rows, listed.data(), listed_valid.data());
  const HostBuffer decoded = allocate_host_buffer(buffer_bytes(width, rows));
  const HostBuffer valid = allocate_host_buffer(buffer_bytes(0, rows));
  threads.for_each_range(rows, [&](std::uint64_t begin, std::uint64_t end) {
    std::memset(decoded.get() + buffer_bytes(width, begin), 0, buffer_bytes(width, end - begin));
    std::memset(valid.get() + (begin / 8), 0, buffer_bytes(0, end - begin));
    with_integer(field_.layout.indices, [&]<typename Index>(Index) {
      for_each_valid(begin, end, [&](const Chunk& chunk, const Extras& extras, auto at, auto row) {
        const auto index = load_element<Index>(chunk.values, at);
        require_arrow(std::cmp_greater_equal(index, 0) && std::cmp_less(index, extras.values),
                      field_.name, "row {} has the index {} into a dictionary of {}", row, index,
                      extras.values);
        const std::uint64_t value = extras.first_value + index;
        raise_bit(valid.get(), row, get_bit(listed_valid.data(), value));
        if (width == 0) {
          raise_bit(decoded.get(), row, get_bit(listed.data(), value));
        } else {
          with_unsigned(width, [&]<typename T>(T) {
            store_element(decoded.get(), row, load_element<T>(listed.data(), value));
          });
        }
      });
    });
  });
  Column column = make_host_column(values.type, rows, decoded, valid);
  column.strings = values.strings;
  column.high =
      values.high ? std::make_shared<const Column>(decode(*values.high, threads)) : nullptr;
  return column;
}

Column ColumnImporter::finish(std::shared_ptr<const void> owner,
                              const ImportOptions& options) const {
  if (values_) {
    return decode(values_->finish(std::move(owner), options), options.threads);
  }
  if (field_.type.is_text()) {
    StringSource source{.rows = starts_.back(),
                        .read = std::bind_front(&ColumnImporter::read_strings, this),
                        .validity = validity()};
    if (has_views()) {
      source.views = std::bind_front(&ColumnImporter::views_from, this);
    }
    if (!is_dictionary_values_) {
      return encode_strings(source, options.few_strings, options.threads);
    }
    Column values = encode_distinct(source, options.threads);
    list_in_order(values);
    return values;
  }
  if (field_.type.is_decimal()) {
    return split_decimals(options.threads);
  }
  return field_.layout.format == "tdm"
             ? narrow_dates(options.threads)
             : make_host_column(field_.type.primitive, chunks_, std::move(owner));
}

}  // namespace vc
