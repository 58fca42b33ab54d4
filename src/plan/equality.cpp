#include "plan/equality.h"

#include <algorithm>
#include <tuple>

namespace vc {
namespace {

// Every member of each kind of node. The bindings stop compiling when one is added.
auto members(const Scan& node) {
  const auto& [columns, rows, stream] = node;
  return std::tie(columns, rows, stream);
}
auto members(const Project& node) {
  const auto& [exprs, is_one_row] = node;
  return std::tie(exprs, is_one_row);
}
auto members(const Filter& node) {
  const auto& [predicate] = node;
  return std::tie(predicate);
}
auto members(const Slice& node) {
  const auto& [offset, length] = node;
  return std::tie(offset, length);
}
auto members(const Gather& node) {
  const auto& [indices] = node;
  return std::tie(indices);
}
auto members(const KeyOrder& order) {
  const auto& [descending, nulls_last] = order;
  return std::tie(descending, nulls_last);
}
auto members(const Sort& node) {
  const auto& [keys, orders, limit] = node;
  return std::tie(keys, orders, limit);
}
// GroupBy, Unique and GroupHead.
template <typename Node>
  requires requires(Node node) { node.maintains_order; }
auto members(const Node& node) {
  const auto& [keys, detail, maintains_order] = node;
  return std::tie(keys, detail, maintains_order);
}
auto members(const Join& node) {
  const auto& [kind, keys, condition, nulls_equal, order] = node;
  return std::tie(kind, keys, condition, nulls_equal, order);
}
auto members(const Column& column) {
  return std::tie(column.type, column.rows, column.storage, column.strings, column.high);
}
auto members(const Field& field) {
  return std::tie(field.name, field.type, field.nullable, field.metadata, field.layout.format,
                  field.layout.indices, field.layout.is_ordered);
}

template <typename T>
bool same(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, ExprPtr> || std::is_same_v<T, PlanPtr>) {
    return a == b || (a && b && is_same(*a, *b));
  } else if constexpr (std::ranges::range<T>) {
    return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return same(x, y); });
  } else if constexpr (requires { members(a); }) {
    return std::apply(
        [&](const auto&... x) {
          return std::apply([&](const auto&... y) { return (same(x, y) && ...); }, members(b));
        },
        members(a));
  } else if constexpr (std::equality_comparable<T>) {
    return a == b;
  } else {
    return std::is_empty_v<T>;
  }
}

}  // namespace

bool is_same(const Plan& a, const Plan& b) {
  return a.node.index() == b.node.index() && same(a.schema.fields, b.schema.fields) &&
         a.schema.metadata == b.schema.metadata &&
         std::visit(
             [&]<typename Node>(const Node& node) { return same(node, std::get<Node>(b.node)); },
             a.node) &&
         same(a.inputs, b.inputs);
}

}  // namespace vc
