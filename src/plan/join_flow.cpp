#include "plan/join_flow.h"

#include <utility>

#include "plan/sort_flow.h"

namespace vc {
namespace {

using enum Function;

// Keeping a side whose own rows come out takes more steps, so it must be this much smaller.
constexpr double kOuterHandicap = 4;

double cost_of_keeping(const Join& node, Side side, double rows) {
  const bool comes_out = node.keeps_unmatched(side) || (node.only_filters() && side == Side::Left);
  return comes_out ? kOuterHandicap * rows : rows;
}

// The numbers of a side's rows that are not among `matched`.
Column unmatched_rows(const Flow& side, const Column& matched) {
  Flow listed = side.fresh(matched.rows);
  const Index set = listed.index(listed.load(matched), side.rows(), std::nullopt, matched.rows);
  Flow rest = side.fresh(side.rows());
  const ValueId row = rest.row_index();
  rest.filter(rest.program.apply(Not, {contains(rest, set, row)}));
  rest.note("filter", [] { return "the rows without a partner"; });
  return rest.column(row);
}

// Adds a pair for each row of `side` that has none, with a null for its partner.
void append_unmatched(const Flow& side, Column& own, Column& partners) {
  const Column rows = unmatched_rows(side, own);
  Flow nulls = side.fresh(rows.rows);
  partners = side.concat(
      std::array{partners, nulls.column(nulls.program.constant(Scalar::null(partners.type)))});
  own = side.concat(std::array{own, rows});
}

}  // namespace

Side Joiner::first_side(const Join& node, double left_rows, double right_rows) {
  if (node.order && !node.only_filters()) {
    return opposite(*node.order);
  }
  return cost_of_keeping(node, Side::Left, left_rows) <
                 cost_of_keeping(node, Side::Right, right_rows)
             ? Side::Left
             : Side::Right;
}

void Joiner::swap_sides(Flow& probe) {
  Flow other = table_.rows();
  table_ = JoinTable(std::exchange(probe, std::move(other)), node_.nulls_equal);
  built_ = probing();
}

// The first side was chosen by estimates. Counting the other is worth a pass if that was close.
void Joiner::swap_if_smaller(Flow& probe) {
  const std::uint64_t kept = table_.rows().rows();
  const bool is_close = probe.driver().options().computes && kept > probe.rows() / 8;
  const auto built = static_cast<double>(kept);
  const auto other = static_cast<double>(is_close ? probe.thin_out() : probe.rows());
  const bool is_left = built_ == Side::Left;
  if (first_side(node_, is_left ? built : other, is_left ? other : built) != built_) {
    swap_sides(probe);
  }
}

// The kept side's keys repeat, as foreign keys do. The other's rows that have partners may then be
// fewer and have unique keys, which need no sort and no expansion. Returns whether they have.
bool Joiner::swap_for_unique_keys(Flow& probe) {
  if (node_.kind != JoinKind::Inner || node_.order || !probe.driver().options().computes ||
      probe.rows() / 2 > table_.codes().limit()) {
    return false;
  }
  Flow partnered = probe;
  partnered.filter(table_.has_keys(partnered, partnered.held));
  partnered.note("filter", [] { return "the rows with a partner"; });
  if (partnered.thin_out() >= table_.rows().rows()) {
    return false;
  }
  probe = std::move(partnered);
  swap_sides(probe);
  return table_.index_rows(false);
}

Flow Joiner::join(Flow second) {
  if (node_.kind == JoinKind::Cross) {
    return cross(std::move(second));
  }
  swap_if_smaller(second);
  if (node_.only_filters() && !node_.condition) {
    return filter_by_keys(std::move(second));
  }
  const bool numbers_rows =
      node_.only_filters() ? built_ == Side::Left : node_.keeps_unmatched(built_);
  if (!table_.index_rows(numbers_rows) && !swap_for_unique_keys(second)) {
    table_.index_runs();
  }
  // Among several partners, no single pair can tell whether all fail the condition.
  const bool judges_rows = node_.condition && table_.has_duplicates() &&
                           (node_.only_filters() || node_.keeps_unmatched(probing()));
  if (!numbers_rows && !judges_rows) {
    return stream(std::move(second));
  }
  return node_.only_filters() ? filter_by_pairs(std::move(second)) : list_pairs(std::move(second));
}

void Joiner::apply_condition(Flow& pairs) const {
  if (!node_.condition) {
    return;
  }
  for (const ExprPtr& stage : conjuncts(node_.condition)) {
    pairs.filter(Lowering(pairs).condition(*stage));
    pairs.note("filter", [&] { return to_string(*stage); });
  }
}

Flow Joiner::cross(Flow probe) {
  Flow inner = table_.rows();
  if (inner.rows() == 1) {
    probe.note("cross", [] { return "each row with one"; });
    fetch_scope(probe, inner, probe.program.number(Type::Int64, 0));
    apply_condition(probe);
    return probe;
  }
  Flow outer = probe.materialized();
  require_countable(Int128{outer.rows()} * inner.rows(), "join");
  Flow pairs = outer.fresh(outer.rows() * inner.rows());
  pairs.note("cross", [&] { return fmt::format("{} rows with {}", outer.rows(), inner.rows()); });
  const std::uint64_t partners = std::max<std::uint64_t>(inner.rows(), 1);
  fetch_scope(pairs, outer, pairs.program.apply(FloorDivide, pairs.row_index(), partners));
  fetch_scope(pairs, inner, pairs.program.apply(Rem, pairs.row_index(), partners));
  apply_condition(pairs);
  return pairs;
}

Flow Joiner::keep_left(Flow left, ValueId has_partner) const {
  const bool is_semi = node_.kind == JoinKind::Semi;
  left.filter(is_semi ? has_partner : left.program.apply(Not, {has_partner}));
  left.note("filter",
            [&] { return is_semi ? "the rows with a partner" : "the rows without a partner"; });
  return left;
}

// With the left side kept, the right rows only mark which of its keys they have.
Flow Joiner::filter_by_keys(Flow probe) {
  if (built_ == Side::Right) {
    const ValueId found = table_.has_keys(probe, probe.held);
    return keep_left(std::move(probe), found);
  }
  Flow left = table_.rows();
  KeyCodes& codes = table_.codes();
  if (IndexLayout::chosen(codes.limit(), std::nullopt, left.rows(), left.driver().tuning())
          .is_hashed()) {
    codes.make_dense();
  }
  const Index marks =
      probe.index(codes.code(probe, probe.held), codes.limit(), std::nullopt, left.rows());
  const ValueId found = contains(left, marks, codes.code(left, left.held));
  return keep_left(std::move(left), found);
}

Flow Joiner::filter_by_pairs(Flow probe) {
  const bool probes_left = built_ == Side::Right;
  Flow left = probes_left ? probe : table_.rows();
  Flow pairs = table_.match(std::move(probe), false, probes_left);
  apply_condition(pairs);
  const Index marks =
      pairs.index(pairs.held[0], left.rows(), std::nullopt, std::min(left.rows(), pairs.rows()));
  const ValueId found = contains(left, marks, left.row_index());
  return keep_left(std::move(left), found);
}

// The probe joins its own pipeline, unless it must be repeated for duplicates.
Flow Joiner::stream(Flow probe) {
  const bool keeps_unmatched = node_.keeps_unmatched(probing());
  Flow pairs = table_.match(std::move(probe), keeps_unmatched, false);
  if (!keeps_unmatched || !node_.condition) {
    apply_condition(pairs);
    return pairs;
  }
  Program& program = pairs.program;
  ValueId holds = program.apply(IsNotNull, {pairs.held[0]});
  for (const ExprPtr& stage : conjuncts(node_.condition)) {
    const ValueId value = Lowering(pairs).condition(*stage, holds);
    holds = program.apply(And, {holds, program.apply(FillNull, value, 0)});
  }
  if (node_.kind == JoinKind::Anti) {
    return keep_left(std::move(pairs), holds);
  }
  for (const auto& entry : table_.rows().scope) {
    ValueId& value = pairs.scope.at(entry.first);
    value = program.apply(NullUnless, {value, holds});
  }
  pairs.note("let", [&] {
    return fmt::format("the partner be null unless {}", to_string(*node_.condition));
  });
  return pairs;
}

// Lists the pairs' row numbers, adds the rows that have no partner, and reads both sides by those.
Flow Joiner::list_pairs(Flow probe) {
  Flow probed = probe.materialized();
  Flow built = table_.rows();
  const bool keeps_probe = node_.keeps_unmatched(probing());
  Flow matched = table_.match(probed, keeps_probe && !node_.condition, true);
  apply_condition(matched);
  matched.held[1] = matched.program.convert(matched.held[1], Type::Int64);
  std::vector<Column> numbers = matched.collect(matched.held).columns;
  if (keeps_probe && node_.condition) {
    append_unmatched(probed, numbers[0], numbers[1]);
    if (node_.order) {
      Flow mixed = probed.fresh(numbers[0].rows);
      mixed.held = {mixed.load(numbers[0]), mixed.load(numbers[1])};
      Flow ordered = sort_flow(mixed, {{mixed.held[0]}});
      numbers = ordered.collect(ordered.held).columns;
    }
  }
  if (node_.keeps_unmatched(built_)) {
    append_unmatched(built, numbers[1], numbers[0]);
  }
  Flow pairs = probed.fresh(numbers[0].rows);
  pairs.note("scan", [] { return "the rows of both sides, through their numbers"; });
  fetch_scope(pairs, probed, pairs.load(numbers[0]));
  fetch_scope(pairs, built, pairs.load(numbers[1]));
  return pairs;
}

}  // namespace vc
