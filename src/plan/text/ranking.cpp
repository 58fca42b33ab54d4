// Strings that still tie form groups, and each round sorts within all groups at once. A string
// skips what it has in common with its group's pivot, and is then sorted by its next seven bytes.
// So a shared prefix costs one round, however long it is.
#include "plan/text/ranking.h"

#include <array>

#include "plan/group_table.h"
#include "plan/sort_flow.h"
#include "plan/text/spans.h"

namespace vc {
namespace {

using enum Function;

constexpr std::uint64_t kMostCounted = 128;

// What a flow of tied strings holds. Its rows are in the order of their groups.
enum Held : std::uint8_t {
  kCode,
  kDepth,  // The bytes that the whole group is known to share.
  kRank,   // Of the group's first.
  kPivot,  // A code.
  kPlace,  // The rank that the row's position stands for. It does not move with the string.
};

// The new flow holds the code, the depth that its new group shares, and the three keys.
Flow sort_within_groups(Flow tied, const Strings& strings) {
  Program& program = tied.program;
  const Span own = Span::of(tied, strings, tied.held[kCode]).after(program, tied.held[kDepth]);
  const Span pivot = Span::of(tied, strings, tied.held[kPivot]).after(program, tied.held[kDepth]);
  const auto [same, place, next] = place_beside(tied, own, pivot, strings.longest);
  const SortKeys keys{{tied.held[kRank], place, next}};
  const ValueId depth = program.apply(Add, program.apply(Add, {tied.held[kDepth], same}), 7);
  tied.held = {tied.held[kCode], depth, keys.values[0], keys.values[1], next};
  tied.note("let", [] { return "the next bytes of the strings that tie"; });
  return sort_flow(std::move(tied), keys).materialized();
}

// A string's rank is the number of smaller ones. For a few, that is one step in place of a dozen.
Column rank_by_counting(const Flow& flow, const Strings& strings) {
  const std::uint64_t count = strings.count();
  Flow pairs = flow.fresh(count * count);
  const ValueId own = pairs.program.apply(FloorDivide, pairs.row_index(), count);
  const Span other = Span::of(pairs, strings, pairs.program.apply(Rem, pairs.row_index(), count));
  pairs.filter(compare_spans(pairs, Less, other, Span::of(pairs, strings, own)));
  pairs.note("filter", [] { return "the pairs of strings that are in order"; });
  const Range codes{.min = 0, .max = count - 1};
  Flow each = flow.fresh(count);
  const ValueId smaller = each.load(group_by_slot(pairs, pairs.program.bounded(own, codes), count,
                                                  count_cell(pairs), "for their ranks"));
  return each.column(each.program.convert(each.program.bounded(smaller, codes), code_type(count)));
}

}  // namespace

Column rank_strings(const Flow& flow, const Strings& strings) {
  const std::uint64_t count = strings.count();
  if (count * strings.longest <= flow.driver().tuning().select_rows && count <= kMostCounted) {
    return rank_by_counting(flow, strings);
  }
  Flow tied = flow.fresh(count);
  const ValueId zero = tied.program.number(Type::Int64, 0);
  tied.held = {tied.row_index(), zero, zero, tied.program.number(Type::Int64, count / 2),
               tied.row_index()};
  std::array<std::vector<Column>, 2> settled;
  while (true) {
    const Column places = tied.column(tied.held[kPlace]);
    Flow sorted = sort_within_groups(std::move(tied), strings);
    Program& program = sorted.program;
    const Column starts =
        sorted.column(differs_from_earlier(sorted, std::span(sorted.held).subspan(2), 1));
    Flow firsts = sorted.holding({});
    firsts.filter(firsts.load(starts));
    const Column first_rows = firsts.column(firsts.row_index());
    const ValueId following =
        sorted.load(sorted.running_total(starts, Type::Int64, {.min = 0, .max = first_rows.rows}));
    const ValueId first = sorted.fetch(first_rows, program.apply(Subtract, following, 1));
    const ValueId end = program.apply(
        FillNull,
        sorted.fetch(first_rows,
                     program.apply(NullUnless,
                                   {following, program.apply(Less, following, first_rows.rows)})),
        sorted.rows());
    const ValueId has_more =
        program.apply(Equal, program.convert(sorted.held.back(), Type::UInt8), 8);
    const ValueId still_ties = program.apply(
        And, {has_more, program.apply(Greater, program.apply(Subtract, {end, first}), 1)});
    const ValueId rank = sorted.fetch(places, first);
    const ValueId pivot =
        sorted.fetch(sorted.column(sorted.held[kCode]),
                     program.apply(ShiftRight, program.apply(Add, {first, end}), 1));

    Flow done = sorted.holding({});
    done.filter(done.program.apply(Not, {still_ties}));
    const Table ranked = done.collect(std::array{sorted.held[kCode], rank});
    settled[0].push_back(ranked.columns[0]);
    settled[1].push_back(ranked.columns[1]);
    if (ranked.rows == sorted.rows()) {
      break;
    }
    sorted.filter(still_ties);
    sorted.held = {sorted.held[kCode],
                   program.bounded(sorted.held[kDepth], {.min = 0, .max = strings.longest}), rank,
                   pivot, sorted.load(places)};
    tied = sorted.materialized();
  }

  Flow each = flow.fresh(count);
  const Index ranks = each.index(each.load(each.concat(settled[0])), count,
                                 each.load(each.concat(settled[1])), count);
  return each.column(each.program.convert(
      each.program.apply(FillNull, each.lookup(ranks, each.row_index()), 0), code_type(count)));
}

}  // namespace vc
