// The steps that bring rows with equal keys together.
#include <algorithm>
#include <array>
#include <map>

#include "support/reference.h"

namespace test {
namespace {

Frame key_columns(const std::vector<Expr>& keys, const Frame& frame) {
  Frame columns;
  for (const Expr& key : keys) {
    columns.push_back(column_for(key, frame, "k" + std::to_string(columns.size())));
  }
  return columns;
}

// The rows of each group, in the order of their first rows.
std::vector<Rows> groups_of(const Frame& keys) {
  const auto is_before = [&](std::size_t left, std::size_t right) {
    for (const Data& key : keys) {
      if (const int sign = compare_with_nulls(key.type, key.cells[left], key.cells[right]);
          sign != 0) {
        return sign < 0;
      }
    }
    return false;
  };
  std::map<std::size_t, std::size_t, decltype(is_before)> numbers(is_before);
  std::vector<Rows> groups;
  for (std::size_t row = 0; row < rows_of(keys); ++row) {
    const std::size_t number = numbers.try_emplace(row, groups.size()).first->second;
    groups.resize(std::max(groups.size(), number + 1));
    groups[number].emplace_back(row);
  }
  return groups;
}

// Both sides' keys in one type, with the right side's rows after the left's.
Frame joint_keys(const Frame& left, const Frame& right, const Join& step) {
  Frame keys = key_columns(step.left_keys, left);
  const Frame more = key_columns(step.right_keys, right);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::array<Data, 2> sides = {keys[i], more[i]};
    const Frame types = {{.name = "left", .type = sides[0].type},
                         {.name = "right", .type = sides[1].type}};
    if (!is_integer(sides[0].type) || !is_integer(sides[1].type)) {
      keys[i].type = type_of(call("fill_null", {col("left"), col("right")}), types);
      for (Data& side : sides) {
        side = column_for(cast(col(side.name), keys[i].type), {side});
      }
    }
    keys[i].cells = sides[0].cells;
    std::ranges::copy(sides[1].cells, std::back_inserter(keys[i].cells));
  }
  return keys;
}

Frame beside(Frame left, const Frame& right) {
  std::ranges::copy(right, std::back_inserter(left));
  return left;
}

// For each left row and then each right row, its partners in order.
std::array<std::vector<Rows>, 2> partners_of(const Frame& left,
                                             const Frame& right,
                                             const Join& step) {
  const std::size_t lefts = rows_of(left);
  Frame keys = joint_keys(left, right, step);
  keys.push_back(
      {.name = "", .type = VC_BOOL, .cells = std::vector(lefts + rows_of(right), integer_cell(0))});
  std::array<Rows, 2> pairs;
  for (const Rows& group : groups_of(keys)) {
    const bool has_null = std::ranges::any_of(
        keys, [&](const Data& key) { return !key.cells[group[0].value()].valid; });
    const auto rights = std::ranges::lower_bound(group, lefts);
    for (auto one = group.begin(); one != rights && (step.nulls_equal || !has_null); ++one) {
      for (auto other = rights; other != group.end(); ++other) {
        pairs[0].push_back(*one);
        pairs[1].emplace_back(other->value() - lefts);
      }
    }
  }
  const Data holds = column_for(step.condition.value_or(lit({VC_BOOL, integer_cell(1)})),
                                beside(take(left, pairs[0]), take(right, pairs[1])));
  std::array partners = {std::vector<Rows>(lefts), std::vector<Rows>(rows_of(right))};
  for (std::size_t i = 0; i < holds.cells.size(); ++i) {
    if (holds.cells[i].valid && holds.cells[i].integer != 0) {
      partners[0][pairs[0][i].value()].push_back(pairs[1][i]);
      partners[1][pairs[1][i].value()].push_back(pairs[0][i]);
    }
  }
  return partners;
}

Rows rows_where(const std::vector<Rows>& partners, bool has_any) {
  Rows rows;
  for (std::size_t row = 0; row < partners.size(); ++row) {
    if (partners[row].empty() != has_any) {
      rows.emplace_back(row);
    }
  }
  return rows;
}

}  // namespace

Frame run_step(const Frame& frame, const GroupBy& step) {
  const Frame keys = key_columns(step.keys, frame);
  const std::vector<Rows> groups = groups_of(keys);
  Rows firsts(groups.size());
  std::ranges::transform(groups, firsts.begin(), [](const Rows& rows) { return rows[0]; });
  Frame result = take(keys, firsts);
  for (Data& key : result) {
    for (Cell& cell : key.cells) {
      cell.real += 0.0;  // A group's zero is positive.
    }
  }
  for (const Expr& expr : step.aggregates) {
    result.push_back(
        {.name = "c" + std::to_string(result.size() - keys.size()), .type = type_of(expr, frame)});
  }
  for (const Rows& rows : groups) {
    const Frame group = take(frame, rows);
    for (std::size_t i = 0; i < step.aggregates.size(); ++i) {
      result[keys.size() + i].cells.push_back(evaluate(step.aggregates[i], group, {true})[0]);
    }
  }
  return result;
}

Frame run_step(const Frame& frame, const Unique& step) {
  std::vector<Expr> keys(step.names.size());
  std::ranges::transform(step.names, keys.begin(), col);
  Rows kept;
  for (const Rows& rows : groups_of(key_columns(keys, frame))) {
    if (step.keep != VC_KEEP_NONE || rows.size() == 1) {
      kept.push_back(step.keep == VC_KEEP_LAST ? rows.back() : rows.front());
    }
  }
  std::ranges::sort(kept);
  return take(frame, kept);
}

Frame run_step(const Frame& frame, const GroupHead& step) {
  Rows kept;
  for (const Rows& rows : groups_of(key_columns({col(frame[0].name)}, frame))) {
    std::copy_n(rows.begin(), std::min<std::size_t>(rows.size(), step.rows),
                std::back_inserter(kept));
  }
  if (!step.maintain_order) {
    std::ranges::sort(kept);
  }
  return take(frame, kept);
}

Frame run_step(const Frame& frame, const Join& step) {
  const Frame right = reference_run(step.right, right_steps(step));
  const auto partners = partners_of(frame, right, step);
  if (step.kind == VC_JOIN_SEMI || step.kind == VC_JOIN_ANTI) {
    return take(frame, rows_where(partners[0], step.kind == VC_JOIN_SEMI));
  }
  std::array<Rows, 2> rows;
  const std::size_t leading = step.order == VC_RIGHT_ORDER ? 1 : 0;
  for (const std::size_t side : {leading, 1 - leading}) {
    const bool is_outer =
        step.kind == VC_JOIN_FULL || step.kind == (side == 0 ? VC_JOIN_LEFT : VC_JOIN_RIGHT);
    for (std::size_t row = 0; row < partners.at(side).size(); ++row) {
      const Rows& own = partners.at(side)[row];
      const Rows alone(is_outer && own.empty() ? 1 : 0);
      for (const auto& partner : side == leading && !own.empty() ? own : alone) {
        rows.at(side).emplace_back(row);
        rows.at(1 - side).push_back(partner);
      }
    }
  }
  return beside(take(frame, rows[0]), take(right, rows[1]));
}

}  // namespace test
