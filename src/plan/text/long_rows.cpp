#include "plan/text/long_rows.h"

#include "plan/group_table.h"
#include "plan/grouping.h"

namespace vc {

using enum Function;

std::optional<LongRows> LongRows::find(Flow& flow, ValueId size, std::vector<ValueId> values) {
  const std::uint64_t limit = flow.driver().tuning().piece_bytes;
  if (flow.program[size].range.max <= Int128{limit} || !flow.driver().options().computes) {
    return std::nullopt;
  }
  values.insert(values.begin(), {flow.row_index(), size});
  Flow found = flow.holding(std::move(values));
  found.filter(found.program.apply(Greater, size, limit));
  found.note("filter", [&] { return fmt::format("the strings of more than {} bytes", limit); });
  Flow rows = found.materialized();
  return rows.rows() != 0 ? std::optional(LongRows(flow, std::move(rows))) : std::nullopt;
}

LongRows::Pieces LongRows::cut() {
  const std::uint64_t limit = rows_.driver().tuning().piece_bytes;
  const ValueId each =
      rows_.program.apply(FloorDivide, rows_.program.apply(Add, rows_.held[1], limit - 1), limit);
  const Accumulator sum{.kind = Accumulation::SumInteger, .input = each};
  const std::uint64_t count = rows_.reduce({&sum, 1}, [] { return "the number of pieces"; })[0].low;
  const Column counts = rows_.column(each);
  const Column ends = rows_.running_total(counts, Type::Int64, {.min = 0, .max = count});

  Pieces pieces{.flow = rows_.fresh(count)};
  Flow& flow = pieces.flow;
  Program& program = flow.program;
  flow.note("expand", [] { return "each long string to its pieces"; });
  pieces.owner = flow.search(ends, flow.row_index());
  const ValueId to_go = program.apply(Subtract, {flow.fetch(ends, pieces.owner), flow.row_index()});
  pieces.number =
      program.bounded(program.apply(Subtract, {flow.fetch(counts, pieces.owner), to_go}),
                      {.min = 0, .max = count - 1});
  pieces.offset = program.apply(Multiply, pieces.number, limit);
  const ValueId rest = program.apply(
      Subtract, {flow.fetch(rows_.column(rows_.held[1]), pieces.owner), pieces.offset});
  pieces.size = program.bounded(program.smaller(rest, program.number(Type::Int64, limit)),
                                {.min = 0, .max = limit});
  pieces.is_last = program.apply(Equal, to_go, 1);
  for (const ValueId value : std::span(rows_.held).subspan(2)) {
    flow.held.push_back(flow.fetch(rows_.column(value), pieces.owner));
  }
  return pieces;
}

ValueId LongRows::in_flow(const Column& of_rows) {
  const Index places = rows_.index(rows_.held[0], flow_->rows(), rows_.row_index(), rows_.rows());
  return flow_->fetch(of_rows, flow_->lookup(places, flow_->row_index()));
}

ValueId LongRows::total(Pieces& pieces, ValueId input) {
  return in_flow(group_by_slot(pieces.flow, pieces.owner, rows_.rows(),
                               {.kind = CellKind::Add, .input = input}, "for the long strings"));
}

ValueId LongRows::largest(Pieces& pieces, ValueId input) {
  Grouping owners(pieces.flow.holding({input}), {&pieces.owner, 1});
  const ValueId most = owners.largest(owners.rows().held[0])();
  Flow& groups = owners.groups();
  const ValueId owner = owners.keys()[0];
  const Index found =
      groups.index(owner, rows_.rows(),
                   groups.program.bounded(most, pieces.flow.program[input].range), rows_.rows());
  return flow_->program.convert(in_flow(rows_.column(rows_.lookup(found, rows_.row_index()))),
                                Type::Int64);
}

}  // namespace vc
