#include "support/harness.h"

namespace test {
namespace {

const std::vector<VcJoinKind> kKeyedKinds = {VC_JOIN_INNER, VC_JOIN_LEFT, VC_JOIN_RIGHT,
                                             VC_JOIN_FULL,  VC_JOIN_SEMI, VC_JOIN_ANTI};
constexpr std::size_t kAllColumns = ~0UL;

class Joins : public BackendTest {
 protected:
  // Every size has the same widths, and so the same kernels.
  Frame side(const std::string& name, Keys keys, std::size_t rows, double null_share = 0.1) {
    Frame frame = {random.keys(name + "k", keys, rows, 3),
                   random.column(name + "v", VC_INT8, rows, Spread::Small, 0.1)};
    for (Cell& key : frame[0].cells) {
      key.valid = !random.chance(null_share);
    }
    return frame;
  }

  static Join on_keys(const Frame& right, VcJoinKind kind) {
    return {.right = right, .left_keys = {col("lk")}, .right_keys = {col("rk")}, .kind = kind};
  }
};

std::vector<Backend> without_forced_sorts() {
  std::vector<Backend> backends = kStrategies;
  std::erase_if(backends, [](const Backend& backend) { return backend.has("group_strategy=4"); });
  return backends;
}
ON_BACKENDS(Joins, without_forced_sorts());

TEST_P(Joins, EveryKindWithEitherSideSmaller) {
  for (const Keys keys : {Keys::Distinct, Keys::Sorted}) {
    const Frame small = side("r", keys, 300);
    const Frame large = side("l", Keys::Sorted, 2000);
    const Frame swapped_left = side("l", keys, 300);
    const Frame swapped_right = side("r", Keys::Sorted, 2000);
    for (const VcJoinKind kind : kKeyedKinds) {
      SCOPED_TRACE(kind);
      EXPECT_TRUE(agrees(large, {on_keys(small, kind)}, kAllColumns));
      EXPECT_TRUE(agrees(swapped_left, {on_keys(swapped_right, kind)}, kAllColumns));
    }
  }
}

TEST_P(Joins, ConditionsAndOrders) {
  const bool is_thorough = GetParam().is_cpu() || GetParam().is_automatic();
  for (const Keys keys : {Keys::Distinct, Keys::Sorted}) {
    const Frame left = side("l", keys, 300);
    for (const std::size_t rows : {300, 2000}) {
      const Frame right = side("r", keys, rows);
      for (const VcJoinKind kind :
           is_thorough ? kKeyedKinds : std::vector<VcJoinKind>{VC_JOIN_FULL, VC_JOIN_ANTI}) {
        Join join = on_keys(right, kind);
        join.condition = call("lt", {col("lv"), col("rv")});
        join.order = rows == 300 ? VC_LEFT_ORDER : VC_RIGHT_ORDER;
        EXPECT_TRUE(agrees(left, {join})) << kind << " " << rows;
      }
    }
  }
}

TEST_P(Joins, SkewEqualKeysAndNoRows) {
  for (const auto& [keys, lefts, rights] : {std::tuple(Keys::Equal, 300, 200),
                                            {Keys::Skewed, 400, 100},
                                            {Keys::Few, 0, 50},
                                            {Keys::Few, 50, 0},
                                            {Keys::Few, 40'001, 3}}) {
    const Frame left = side("l", keys, lefts);
    Join join = on_keys(side("r", keys, rights), VC_JOIN_FULL);
    join.nulls_equal = keys == Keys::Skewed;
    EXPECT_TRUE(agrees(left, {join}, kAllColumns)) << lefts;
    join.kind = VC_JOIN_ANTI;
    EXPECT_TRUE(agrees(left, {join})) << lefts;
  }
}

TEST_P(Joins, KeysOfMixedAndWideTypes) {
  // The sides draw from one pool of bits, so -1 meets 2^64 - 1, and both zeros and many NaNs meet.
  std::vector<std::uint64_t> pool = {
      0, 1, 200, ~0ULL, 1ULL << 63, (1ULL << 63) - 1, 0xFFFFFFFF, 0xFFFFFFFE00000000};
  const auto column = [&](const std::string& name, VcType type, std::size_t rows) {
    Data data{.name = name, .type = type};
    for (std::size_t row = 0; row < rows; ++row) {
      data.cells.push_back(
          from_bits(pool[row < pool.size() ? row : random.below(pool.size())], type));
      data.cells.back().valid = type != VC_NULL && (row < pool.size() || !random.chance(0.1));
    }
    return data;
  };
  using Types = std::vector<std::pair<VcType, VcType>>;
  std::vector<Types> cases = {{{VC_INT64, VC_UINT64}, {VC_FLOAT64, VC_FLOAT64}}};
  if (GetParam().is_cpu() || GetParam().is_automatic()) {
    cases.insert(cases.end(), {{{VC_UINT8, VC_INT32}},
                               {{VC_UINT64, VC_INT8}, {VC_BOOL, VC_BOOL}},
                               {{VC_FLOAT32, VC_INT16}},
                               {{VC_NULL, VC_DATE32}},
                               {{VC_DATE32, VC_INT32}}});
  }
  for (const Types& types : cases) {
    Frame left;
    Join join{.kind = VC_JOIN_LEFT, .order = VC_LEFT_ORDER};
    for (const auto& [left_type, right_type] : types) {
      const std::string number = std::to_string(left.size());
      join.left_keys.push_back(col(left.emplace_back(column("l" + number, left_type, 200)).name));
      join.right_keys.push_back(
          col(join.right.emplace_back(column("r" + number, right_type, 60)).name));
    }
    for (const bool nulls_equal : {false, true}) {
      join.nulls_equal = nulls_equal;
      EXPECT_TRUE(agrees(left, {join})) << vc_type_name(types[0].first) << nulls_equal;
    }
  }
}

TEST_P(Joins, FusedWithFiltersAndAggregates) {
  Frame right = side("r", Keys::Distinct, 300, 0);
  right.push_back(random.column("price", VC_FLOAT64, 300, Spread::Small, 0));
  Frame left = side("l", Keys::Skewed, 900);
  left.push_back(random.keys("dense", Keys::Few, 900, 1));
  const Filter some{call("gt", {col("lv"), integer(-5)})};
  Join join = on_keys(right, VC_JOIN_INNER);
  join.right_query = subquery({Filter{call("lt", {col("rv"), integer(9)})}});
  const Select totals{{aggregate(VC_SUM, col("rv")), aggregate(VC_SUM, col("price"))}};
  EXPECT_TRUE(agrees(left, {some, join, totals}));
  EXPECT_TRUE(
      agrees(left,
             {join, Filter{call("and", {some.predicate, call("gt", {col("price"), integer(0)})})},
              GroupBy{{col("rv")}, {aggregate(VC_MAX, col("lv"))}}},
             1));
  // Every key has its partner, so that nothing is filtered.
  const Join complete{.right = {random.keys("all", Keys::Distinct, 20, 1),
                                random.column("x", VC_INT16, 20, Spread::Extreme, 0)},
                      .left_keys = {col("dense")},
                      .right_keys = {col("all")},
                      .order = VC_LEFT_ORDER};
  EXPECT_TRUE(agrees(left, {complete}));
}

TEST_P(Joins, CrossJoins) {
  Join join{.right = side("r", Keys::Few, 70), .kind = VC_JOIN_CROSS, .order = VC_RIGHT_ORDER};
  const Frame left = side("l", Keys::Few, 90);
  EXPECT_TRUE(agrees(left, {join}));
  EXPECT_TRUE(agrees(side("l", Keys::Few, 0), {join}));
  join.order = VC_LEFT_ORDER;
  join.condition = call("lt", {col("lv"), col("rv")});
  EXPECT_TRUE(agrees(left, {join}));
}

using JoinPlans = Joins;
ON_BACKENDS(JoinPlans, kPlainBackends);

TEST_P(JoinPlans, TheSmallerSideFiltersTheOthersScan) {
  const Frame left = side("l", Keys::Sorted, 3000);
  Join join = on_keys(side("r", Keys::Distinct, 40), VC_JOIN_INNER);
  join.left_keys = {col("k0")};
  const Query query = {GroupBy{{col("lk")}, {aggregate(VC_SUM, col("lv"))}}, join};
  EXPECT_TRUE(agrees(left, query, kAllColumns));
  const std::string text = explain(context, left, query);
  EXPECT_LT(text.find("lk among the keys of a later join"), text.find("group   ")) << text;
  EXPECT_NE(text.find("index   an array"), std::string::npos) << text;

  // Rows that the join keeps without a partner must not be filtered.
  join.kind = VC_JOIN_LEFT;
  EXPECT_TRUE(agrees(left, {query[0], join}, kAllColumns));
}

TEST_P(JoinPlans, FiltersDoNotSinkIntoASideThatMayBeNull) {
  const Frame left = side("l", Keys::Sorted, 300);
  const Frame right = side("r", Keys::Distinct, 300);
  for (const VcJoinKind kind : {VC_JOIN_LEFT, VC_JOIN_RIGHT, VC_JOIN_FULL}) {
    const Filter nulls{call("and", {call("is_null", {col("lv")}), call("is_null", {col("rv")})})};
    EXPECT_TRUE(agrees(left, {on_keys(right, kind), nulls}, kAllColumns));
  }
}

TEST_P(JoinPlans, RowsWithoutAPartnerFailNoCast) {
  const Frame left = {
      {.name = "lk", .type = VC_INT32, .cells = {integer_cell(1), integer_cell(999)}}};
  const Frame right = {
      {.name = "rk", .type = VC_INT32, .cells = {integer_cell(1), integer_cell(1000)}}};
  const Expr fits = call("gt", {cast(col("lk"), VC_INT8, true), integer(0)});
  Join join = on_keys(right, VC_JOIN_INNER);
  EXPECT_TRUE(agrees(left, {join, Filter{fits}}));
  join.kind = VC_JOIN_LEFT;
  join.condition = fits;
  EXPECT_TRUE(agrees(left, {join}, kAllColumns));
}

}  // namespace
}  // namespace test
