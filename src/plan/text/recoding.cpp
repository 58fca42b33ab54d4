#include "plan/text/recoding.h"

#include <algorithm>
#include <array>

#include "core/host_column.h"

namespace vc {
namespace {

using enum Function;

// So few are literals or small dictionaries, and are merged while planning so as to stay sorted.
constexpr std::uint64_t kFewStrings = 1024;

}  // namespace

Typed without_unused_strings(Flow& flow, const Typed& text, bool is_costly) {
  const Strings& strings = *text.strings;
  const std::uint64_t count = strings.count();
  const bool may_use_few = flow.rows() < count / 2 ||
                           (is_costly && flow.program[text.id].nullable) ||
                           (flow.is_filtered() && (is_costly || count > flow.rows() / 8));
  if (count < flow.driver().tuning().select_rows || !may_use_few) {
    return text;
  }
  Flow live = flow.holding({});
  const Column codes = live.column(live.drop_nulls(text.id));
  if (codes.rows >= count / 2) {
    return text;
  }
  Typed result = text;
  if (codes.rows == 0) {
    result.strings = make_sorted_strings({});
    result.id = flow.program.null_like(flow.program.number(Type::UInt8, 0), text.id);
    return result;
  }
  Flow used = flow.fresh(codes.rows);
  used.note("gather", [] { return "the strings that are in use"; });
  const ValueId code = used.load(codes);
  const Table ends =
      used.collect(std::array{used.fetch(strings.begins, code), used.fetch(strings.ends, code)});
  const Index places = used.index(code, count, used.row_index(), codes.rows);
  result.strings = std::make_shared<const Strings>(Strings{.bytes = strings.bytes,
                                                           .begins = ends.columns[0],
                                                           .ends = ends.columns[1],
                                                           .longest = strings.longest});
  const ValueId place = flow.program.apply(FillNull, flow.lookup(places, text.id), 0);
  result.id = flow.program.null_like(flow.program.convert(place, code_type(codes.rows)), text.id);
  return result;
}

MergedStrings::MergedStrings(const Flow& flow, std::span<const StringsPtr> parts) {
  std::uint64_t count = 0;
  for (const StringsPtr& part : parts) {
    if (std::ranges::count(parts_, part) == 0) {
      count += parts_.emplace_back(part)->count();
    }
  }
  const auto is_at_hand = [](const StringsPtr& part) { return part->is_sorted && part->host; };
  if (parts_.size() == 1) {
    merged_ = parts_[0];
  } else if (count <= kFewStrings && std::ranges::all_of(parts_, is_at_hand)) {
    merge_sorted();
  } else {
    concatenate(flow);
  }
}

void MergedStrings::merge_sorted() {
  std::vector<std::string_view> all;
  for (const StringsPtr& part : parts_) {
    for (std::uint64_t code = 0; code < part->count(); ++code) {
      all.push_back((*part->host)[code]);
    }
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  for (const StringsPtr& part : parts_) {
    std::vector<std::int64_t>& codes = codes_.emplace_back(part->count());
    for (std::uint64_t code = 0; code < codes.size(); ++code) {
      codes[code] = std::ranges::lower_bound(all, (*part->host)[code]) - all.begin();
    }
  }
  // A part that has them all keeps the order of its dictionary.
  const auto whole = std::ranges::find(parts_, all.size(), [](const StringsPtr& part) {
    return part->host->listing ? part->host->listing->size() : part->count();
  });
  merged_ = whole != parts_.end() ? *whole : make_sorted_strings(all);
}

void MergedStrings::concatenate(const Flow& flow) {
  std::vector<Column> bytes;
  std::array<std::vector<Column>, 2> ends;
  std::uint64_t longest = 0;
  for (const StringsPtr& part : parts_) {
    // Slices of a column share its bytes.
    std::uint64_t offset = 0;
    auto same = bytes.begin();
    for (; same != bytes.end() && (same->storage != part->bytes.storage || !same->storage);
         ++same) {
      offset += same->rows;
    }
    if (same == bytes.end()) {
      bytes.push_back(part->bytes);
    }
    Flow each = flow.fresh(part->count());
    const auto moved = [&](const Column& column) {
      return offset == 0 ? each.load(column) : each.program.apply(Add, each.load(column), offset);
    };
    const Table table = each.collect(std::array{moved(part->begins), moved(part->ends)});
    ends[0].push_back(table.columns[0]);
    ends[1].push_back(table.columns[1]);
    longest = std::max(longest, part->longest);
  }
  merged_ = std::make_shared<const Strings>(Strings{.bytes = flow.concat(bytes),
                                                    .begins = flow.concat(ends[0]),
                                                    .ends = flow.concat(ends[1]),
                                                    .longest = longest});
}

ValueId MergedStrings::code_of(Flow& flow, const Typed& text) const {
  Program& program = flow.program;
  const Type type = code_type(merged_->count());
  if (text.strings == merged_) {
    return program.convert(text.id, type);
  }
  const std::size_t part = std::ranges::find(parts_, text.strings) - parts_.begin();
  if (!codes_.empty() && codes_[part].size() > 1) {
    return program.convert(flow.fetch(make_host_column(codes_[part]), text.id), type);
  }
  std::uint64_t first = codes_.empty() ? 0 : codes_[part][0];
  for (std::size_t i = 0; codes_.empty() && i < part; ++i) {
    first += parts_[i]->count();
  }
  return program.apply(Add, program.convert(text.id, type), first);
}

}  // namespace vc
