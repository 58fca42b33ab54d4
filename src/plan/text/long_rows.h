#pragma once

#include "plan/flow.h"

namespace vc {

// The live rows of a flow whose runs of bytes are too long for one thread. Their work is done in
// steps of its own, on pieces, so that no kernel stalls on one string.
class LongRows {
 public:
  // `values` are those that the work needs, besides the size.
  static std::optional<LongRows> find(Flow& flow, ValueId size, std::vector<ValueId> values);

  // A row for each long one. It holds its number in the flow, its size and then the values.
  Flow& rows() { return rows_; }

  // A row for each piece, in order. It holds the values.
  struct Pieces {
    Flow flow;
    ValueId owner = 0;   // Among rows().
    ValueId number = 0;  // Among the owner's pieces.
    ValueId offset = 0;  // Of its first byte in the owner.
    ValueId size = 0;
    ValueId is_last = 0;
  };
  Pieces cut();

  // For the flow: a column of rows(), the wrapping u64 total of a value of the pieces, and the
  // largest of an i64 that is not negative. Each is null in the short rows.
  ValueId in_flow(const Column& of_rows);
  ValueId total(Pieces& pieces, ValueId input);
  ValueId largest(Pieces& pieces, ValueId input);

 private:
  LongRows(Flow& flow, Flow rows) : flow_(&flow), rows_(std::move(rows)) {}

  Flow* flow_;
  Flow rows_;
};

}  // namespace vc
