#include "plan/text/download.h"

#include <array>

#include "core/host_column.h"
#include "plan/text/spans.h"

namespace vc {
namespace {

using enum Function;

// Each byte finds its string by a search, so a long one is no more work for a thread than a short
// one.
Strings packed(Flow rows, const Span& span, std::uint64_t size) {
  const Column ends =
      rows.running_total(rows.column(span.size), Type::Int64, {.min = 0, .max = size});
  const ValueId end = rows.load(ends);
  const ValueId begin = rows.program.apply(Subtract, {end, span.size});
  const Column begins = rows.column(begin);
  rows.filter(rows.program.apply(NotEqual, span.size, 0));
  const Table filled =
      rows.collect(std::array{end, rows.program.apply(Subtract, {span.begin, begin})});
  Flow bytes = rows.fresh(size);
  const ValueId shift =
      bytes.fetch(filled.columns[1], bytes.search(filled.columns[0], bytes.row_index()));
  return {.bytes = bytes.column(
              bytes.fetch(span.bytes, bytes.program.apply(Add, {bytes.row_index(), shift}))),
          .begins = begins,
          .ends = ends,
          .longest = static_cast<std::uint64_t>(rows.program[span.size].range.max)};
}

Column download(const Flow& query, Column column) {
  column = column.strings->host ? column : without_unused_bytes(query, column);
  if (column.strings->host) {
    return column;
  }
  const Strings strings = *column.strings;
  const auto read = [&](const Column& part) {
    HostBuffer buffer = allocate_host_buffer(buffer_bytes(byte_width(part.type), part.rows));
    query.driver().read(part, buffer.get());
    return buffer;
  };
  column.strings = make_strings({.count = strings.count(),
                                 .size = strings.bytes.rows,
                                 .bytes = read(strings.bytes),
                                 .begins = read(strings.begins),
                                 .ends = read(strings.ends)},
                                strings.longest, false);
  return column;
}

}  // namespace

Column without_unused_bytes(const Flow& query, Column column) {
  const StringsPtr strings = column.strings;
  if (column.rows == 0) {
    column.strings = make_sorted_strings({});
  } else if (column.rows <= strings->count()) {
    Flow rows = query.fresh(column.rows);
    const ValueId code = rows.load(column);
    const Span span = Span::of(rows, *strings, code);
    const Accumulator sum{.kind = Accumulation::SumInteger, .input = span.size};
    const std::uint64_t size = rows.reduce({&sum, 1}, [] { return "the bytes in use"; })[0].low;
    if (size <= strings->bytes.rows / 4) {
      column = rows.column(rows.program.null_like(
          rows.program.convert(rows.row_index(), code_type(column.rows)), code));
      column.strings = std::make_shared<const Strings>(packed(rows, span, size));
    }
  }
  return column;
}

Column download_strings(Backend& backend, const Column& column) {
  Driver driver(backend, {});
  Explanation unused("", false);
  return download(Flow(driver, unused, 0), column);
}

std::function<std::string(const Scalar& code)> string_shower(const Flow& flow, StringsPtr strings) {
  return [query = flow.fresh(0), strings = std::move(strings)](const Scalar& code) {
    Column column = make_host_column(code);
    column.strings = strings;
    const StringsPtr at_hand = download(query, column).strings;
    const std::string_view text = (*at_hand->host)[at_hand->count() == 1 ? 0 : code.bits()];
    return Literal::of_text(Kind::String, std::string(text)).to_string();
  };
}

}  // namespace vc
