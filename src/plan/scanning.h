// Between columns of any type and the values of a flow.
#pragma once

#include "plan/flow.h"

namespace vc {

// `read` loads or fetches one primitive column.
Typed read_column(const Column& column,
                  const DataType& type,
                  const std::function<ValueId(const Column&)>& read);

// Runs the flow for the fields, which are in its scope.
Table collect_table(Flow flow, Schema schema);

// At least one part.
Column concat_columns(const Flow& flow, std::vector<Column> parts);

}  // namespace vc
