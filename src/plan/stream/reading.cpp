#include "plan/stream/reading.h"

#include <algorithm>
#include <utility>

#include "core/arrow/stream.h"
#include "plan/sharing.h"
#include "plan/stream/reduction.h"
#include "plan/text/download.h"

namespace vc {
namespace {

// Partial results are merged once there are this many, and twice the rows of the last merge.
constexpr std::size_t kFewestMerged = 8;

bool is_row_wise(const Plan& plan, std::size_t input) {
  if (const auto* join = std::get_if<Join>(&plan.node)) {
    const auto side = static_cast<Side>(input);
    return join->only_filters()
               ? side == Side::Left
               : !join->keeps_unmatched(opposite(side)) && join->order.value_or(side) == side;
  }
  if (const auto* project = std::get_if<Project>(&plan.node)) {
    return !project->is_one_row && !has_aggregates(project->exprs);
  }
  const auto* filter = std::get_if<Filter>(&plan.node);
  return filter != nullptr && filter->predicate->aggregate_depth == 0;
}

// The input to take at each step down to a stream, if all those steps take one row at a time.
std::optional<std::vector<std::size_t>> path_to_stream(const Plan& plan) {
  if (plan.has_stream && plan.inputs.empty()) {
    return std::vector<std::size_t>{};
  }
  const auto* join = std::get_if<Join>(&plan.node);
  for (std::size_t i = 0; plan.has_stream && i < plan.inputs.size(); ++i) {
    if (is_row_wise(plan, i) && (join == nullptr || !has_aggregates(join->keys.at(i)))) {
      if (auto path = path_to_stream(*plan.inputs[i])) {
        path->insert(path->begin(), i);
        return path;
      }
    }
  }
  return std::nullopt;
}

// A scan with the plan's schema, of a table that has its needed columns.
PlanPtr scan_like(const Plan& plan, const Table& table) {
  Scan scan{.columns = {}, .rows = table.rows};
  for (const Field& field : plan.schema.fields) {
    scan.columns.push_back(table.schema.has(field.name)
                               ? table.columns[table.schema.index_of(field.name)]
                               : unread_column(field, table.rows));
  }
  return make_plan(std::move(scan), {}, plan.schema);
}

// What the steps above do with a plan's rows.
struct Use {
  Names columns;
  std::optional<std::uint64_t> limit{};  // No later row is used.
  bool may_drop_rows = false;
};

Use use_of_input(const Plan& plan, const Use& use, std::size_t input) {
  Use below{.columns = needed_of_input(plan, use.columns, input),
            .may_drop_rows = use.may_drop_rows || plan.is<Filter, Slice, Join>()};
  if (const auto* slice = std::get_if<Slice>(&plan.node); slice != nullptr && slice->offset >= 0) {
    below.limit = slice->offset + std::min({slice->length, use.limit.value_or(kMaxRows), kMaxRows});
  } else if (plan.is<RowIndex>() || (plan.is<Project>() && is_row_wise(plan, input))) {
    below.limit = use.limit;
  }
  return below;
}

class StreamReader {
 public:
  StreamReader(const Plan& root,
               Driver& driver,
               Explanation& explanation,
               const std::function<Table(const PlanPtr&)>& run)
      : driver_(driver),
        explanation_(explanation),
        run_(run),
        shared_needs_(needed_of_shared(root)) {}

  PlanPtr resolve(const PlanPtr& plan, const Use& use) {
    if (!plan->has_stream) {
      return plan;
    }
    if (plan->is<Shared>()) {
      if (!shared_.contains(plan.get())) {
        shared_[plan.get()] = collected(plan->inputs[0], shared_needs_.at(plan.get()));
      }
      return shared_.at(plan.get());
    }
    // A projection that could fail must not see rows that a later step drops.
    if (!(use.may_drop_rows && plan->is<Project>()) && path_to_stream(*plan)) {
      return scan_like(*plan, read_rows(plan, use));
    }
    if (plan->inputs.size() == 1 && path_to_stream(plan->input())) {
      if (const auto reduction = reduction_of(plan, use.columns, use.limit)) {
        return scan_like(*plan,
                         reduce(plan->inputs[0], needed_of_input(*plan, use.columns), *reduction));
      }
    }
    std::vector<PlanPtr> inputs(plan->inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = resolve(plan->inputs[i], use_of_input(*plan, use, i));
    }
    return make_plan(plan->node, std::move(inputs), plan->schema);
  }

 private:
  // Returns whether it wants another part.
  using Visit = std::function<bool(const PlanPtr& part)>;

  PlanPtr collected(const PlanPtr& plan, const Names& needed) {
    return scan_like(*plan, run_(only_columns(resolve(plan, {needed}), needed)));
  }

  // Visits the plan over each part of its stream. The other sides of joins are computed once.
  void for_each_part(PlanPtr plan, Names needed, const Visit& visit) {
    struct Step {
      PlanPtr plan;
      std::vector<PlanPtr> inputs;
      std::size_t streamed;
    };
    std::vector<Step> steps;
    const std::vector<std::size_t> path = path_to_stream(*plan).value();
    for (const std::size_t input : path) {
      Step& step = steps.emplace_back(plan, plan->inputs, input);
      if (plan->is<Join>()) {
        PlanPtr& other = step.inputs[1 - input];
        other = collected(other, needed_of_input(*plan, needed, 1 - input));
      }
      needed = needed_of_input(*plan, needed, input);
      plan = step.inputs[input];
    }
    const auto visit_table = [&](const Table& table) {
      PlanPtr part = scan_plan(table);
      for (std::size_t i = steps.size(); i-- > 0;) {
        std::vector<PlanPtr> inputs = steps[i].inputs;
        inputs[steps[i].streamed] = std::move(part);
        part = make_plan(steps[i].plan->node, std::move(inputs), steps[i].plan->schema);
      }
      note("for a part of the stream");
      return visit(part);
    };
    TableStream& stream = *std::get<Scan>(plan->node).stream;
    std::vector<bool> wanted;
    for (const Field& field : plan->schema.fields) {
      wanted.push_back(needed.contains(field.name));
    }
    if (driver_.options().computes) {
      stream.read(wanted, visit_table);
    } else {
      visit_table(stream.empty());
    }
    note("after the stream");
  }

  Table read_rows(const PlanPtr& plan, const Use& use) {
    std::vector<PlanPtr> kept;
    std::uint64_t rows = 0;
    for_each_part(plan, use.columns, [&](const PlanPtr& part) {
      const PlanPtr columns = only_columns(part, use.columns);
      rows += keep(use.limit ? slice_plan(columns, 0, *use.limit - rows) : columns, kept);
      return !use.limit || rows < *use.limit;
    });
    return run_(concatenated(std::move(kept)));
  }

  Table reduce(const PlanPtr& input, const Names& needed, const Reduction& reduction) {
    std::vector<PlanPtr> kept;
    std::uint64_t rows = 0;
    std::uint64_t merged_rows = 0;
    for_each_part(input, needed, [&](const PlanPtr& part) {
      rows += keep(reduction.of_part(part), kept);
      if (kept.size() >= kFewestMerged && rows >= 2 * merged_rows) {
        note("to merge the parts so far");
        rows = merged_rows = keep(reduction.merge(concatenated(std::exchange(kept, {}))), kept);
      }
      return true;
    });
    return run_(reduction.finish(concatenated(std::move(kept))));
  }

  // Runs the plan, and adds a result that keeps no more of its input alive than it needs. Returns
  // its rows.
  std::uint64_t keep(const PlanPtr& plan, std::vector<PlanPtr>& kept) {
    driver_.check_interrupt();
    Table table = run_(plan);
    for (Column& column : table.columns) {
      // A dictionary goes back to Arrow as it came.
      const bool is_dictionary =
          column.strings && column.strings->host && column.strings->host->listing;
      if (column.strings && !is_dictionary && driver_.options().computes) {
        column = without_unused_bytes(Flow(driver_, explanation_, 0), column);
      }
      column = driver_.unborrowed(column);
    }
    kept.push_back(scan_plan(table));
    return table.rows;
  }

  static PlanPtr concatenated(std::vector<PlanPtr> parts) {
    Schema schema = parts[0]->schema;
    // A part that had no batch would add the empty string to a dictionary.
    const auto empty = std::ranges::remove_if(
        parts.begin() + 1, parts.end(),
        [](const PlanPtr& part) { return std::get<Scan>(part->node).rows == 0; });
    parts.erase(empty.begin(), empty.end());
    return make_plan(Concat{}, std::move(parts), std::move(schema));
  }

  void note(std::string_view heading) {
    if (driver_.options().reports) {
      explanation_.add_heading(heading);
    }
  }

  Driver& driver_;
  Explanation& explanation_;
  const std::function<Table(const PlanPtr&)>& run_;
  std::map<const Plan*, Names> shared_needs_;
  std::map<const Plan*, PlanPtr> shared_;
};

}  // namespace

PlanPtr with_streams_read(const PlanPtr& plan,
                          Driver& driver,
                          Explanation& explanation,
                          const std::function<Table(const PlanPtr&)>& run) {
  const PlanPtr shared = with_parts_shared(plan);
  return StreamReader(*shared, driver, explanation, run)
      .resolve(shared, {all_columns(shared->schema)});
}

}  // namespace vc
