#include <cmath>

#include "support/harness.h"

namespace test {
namespace {

using Groups = BackendTest;
ON_BACKENDS(Groups, kStrategies);

std::vector<Expr> aggregates_of(const char* name, const std::vector<VcAggregate>& kinds) {
  std::vector<Expr> exprs;
  exprs.reserve(kinds.size());
  for (const VcAggregate kind : kinds) {
    exprs.push_back(aggregate(kind, col(name)));
  }
  return exprs;
}

const std::vector<VcAggregate> kBasic = {VC_SUM,   VC_MIN, VC_MAX,   VC_MEAN,
                                         VC_COUNT, VC_LEN, VC_FIRST, VC_LAST};

TEST_P(Groups, EveryDistributionOfKeys) {
  // More distinct keys than shared memory has room for, unless all of them would collide.
  const std::size_t many = GetParam().has("zero_hash") ? 500 : 9000;
  for (const Keys keys : {Keys::Few, Keys::Equal, Keys::Distinct, Keys::Skewed, Keys::Sorted}) {
    SCOPED_TRACE(static_cast<int>(keys));
    const std::size_t rows = keys == Keys::Few ? 70'001 : many;
    const Frame frame = {random.keys("k", keys, rows, 1),
                         random.column("a", VC_INT32, rows, Spread::Extreme, 0.1)};
    EXPECT_TRUE(
        agrees(frame, {GroupBy{{col("k")}, aggregates_of("a", {VC_SUM, VC_MAX, VC_LEN})}}, 1));
  }
}

TEST_P(Groups, AggregatesOfEveryKindOfType) {
  for (const VcType type :
       {VC_NULL, VC_BOOL, VC_INT16, VC_UINT64, VC_FLOAT32, VC_FLOAT64, VC_DATE32}) {
    if (!GetParam().is_cpu() && !GetParam().is_automatic() && type != VC_FLOAT64) {
      continue;  // Cells are the same in every strategy, and compiling them takes long.
    }
    SCOPED_TRACE(vc_type_name(type));
    const Frame frame = {
        random.column("k", VC_INT8, 700, Spread::Extreme, 0.1),
        random.column("a", type, 700, type == VC_UINT64 ? Spread::Small : Spread::Extreme, 0.4)};
    GroupBy step{{col("k")}, aggregates_of("a", kBasic)};
    step.aggregates.push_back(aggregate(VC_ANY, col("a")));
    step.aggregates.push_back(aggregate(VC_ALL, col("a")));
    std::erase_if(step.aggregates, [&](const Expr& expr) { return !is_well_typed(expr, frame); });
    EXPECT_TRUE(agrees(frame, {step}, 1));
  }
}

TEST_P(Groups, KeysOfEveryType) {
  Frame frame;
  GroupBy all{{}, {aggregate(VC_LEN, col("null"))}};
  for (const VcType type : kAllTypes) {
    Data pool = random.column(vc_type_name(type), type, 40, Spread::Extreme, 0.1);
    pool.cells[0] = from_bits(static_cast<std::uint64_t>(lowest(type)), type);
    pool.cells[1] = from_bits(static_cast<std::uint64_t>(highest(type)), type);
    pool.cells[0].valid = pool.cells[1].valid = type != VC_NULL;
    frame.push_back(pool);
    all.keys.push_back(col(pool.name));
  }
  for (Data& data : frame) {
    for (std::size_t row = 0; row < 400; ++row) {
      const Cell repeated = data.cells[row % 3 == 0 ? random.below(40) : row % 40];
      data.cells.push_back(repeated);
    }
    const bool is_special = data.type == VC_BOOL || data.type >= VC_UINT64 || data.type == VC_INT64;
    if (GetParam().is_cpu() || (is_special && GetParam().is_automatic())) {
      EXPECT_TRUE(agrees(
          {data}, {GroupBy{{col(data.name)}, aggregates_of(data.name.c_str(), {VC_LEN})}}, 1))
          << data.name;
    }
  }
  EXPECT_TRUE(agrees(frame, {all}, all.keys.size()));
}

TEST_P(Groups, FusedWithWhatComesBeforeAndAfter) {
  const Frame frame = {random.keys("k", Keys::Few, 5000, 1000003),
                       random.column("a", VC_INT16, 5000, Spread::Small, 0.1),
                       random.column("p", VC_BOOL, 5000, Spread::Small, 0.1)};
  const Expr product = call("mul", {col("a"), col("a")});
  const GroupBy step{{col("p"), call("negate", {col("k")})},
                     {call("sub", {aggregate(VC_MAX, product), aggregate(VC_FIRST, product)}),
                      aggregate(VC_SUM, call("sub", {col("a"), aggregate(VC_LAST, col("a"))}))},
                     true};
  EXPECT_TRUE(agrees(
      frame, {Slice{.offset = 5, .length = 4900}, Filter{call("gt", {col("a"), integer(-9)})}, step,
              Filter{call("and", {call("ne", {col("c0"), integer(0)}), col("k0")})}}));
  EXPECT_TRUE(agrees(frame, {Filter{call("gt", {col("a"), integer(99)})}, step}));
  EXPECT_TRUE(agrees(frame, {Slice{.offset = 0, .length = 0}, step}));
}

TEST_P(Groups, SumsAreExactOrAnError) {
  for (const VcType type : {VC_INT64, VC_UINT64}) {
    const Frame frame = {random.keys("k", Keys::Few, 3000, 1),
                         random.column("a", type, 3000, Spread::Extreme, 0)};
    EXPECT_TRUE(is_refused(VC_ERROR_OVERFLOW, "the sum of 'a' in a group", [&] {
      library_run(context, frame, {GroupBy{{col("k")}, aggregates_of("a", {VC_SUM})}});
    }));
    EXPECT_TRUE(agrees(frame, {GroupBy{{col("k")}, aggregates_of("a", {VC_MEAN, VC_MAX})}}, 1));
  }
  // The totals fit, the second only just, though no running sum in row order does.
  Frame frame = {{.name = "k", .type = VC_INT8}, {.name = "a", .type = VC_INT64}};
  for (int row = 0; row < 3001; ++row) {
    frame[0].cells.push_back(integer_cell(row % 2));
    frame[1].cells.push_back(integer_cell(row < 1500 ? highest(VC_INT64) : -highest(VC_INT64)));
  }
  EXPECT_TRUE(agrees(frame, {GroupBy{{col("k")}, aggregates_of("a", {VC_SUM})}}, 1));
}

// With many rows a group, the cell that tells these apart is filled only once a sum is 0.
TEST_P(Groups, ASumOfZeroIsNotASumOfNothing) {
  Frame frame = {random.keys("k", Keys::Few, 2000, 1),
                 random.column("a", VC_INT32, 2000, Spread::Extreme, 0.1)};
  for (std::size_t row = 0; row < 2000; ++row) {
    if (const Int128 key = frame[0].cells[row].integer; key < 2) {
      frame[1].cells[row] = {.valid = key == 0};
    }
  }
  EXPECT_TRUE(agrees(frame, {GroupBy{{col("k")}, aggregates_of("a", {VC_SUM})}}, 1));
}

TEST_P(Groups, FloatSumsKeepTinyGroupsAndRepeatBitForBit) {
  for (const int apart : {0, 300}) {
    Frame frame = {random.keys("k", Keys::Few, 20'000, 1), {.name = "a", .type = VC_FLOAT64}};
    for (const Cell& key : frame[0].cells) {
      const double value = 1.0 / static_cast<double>(1 + random.below(1000));
      frame[1].cells.push_back(
          real_cell(std::ldexp(value, apart * (static_cast<int>(key.integer % 7) - 3))));
    }
    const Query sum = {GroupBy{{col("k")}, aggregates_of("a", {VC_SUM}), true}};
    EXPECT_TRUE(agrees(frame, sum));
    EXPECT_TRUE(
        same_data(library_run(context, frame, sum)[1], library_run(context, frame, sum)[1]));
  }
}

TEST_P(Groups, SpreadsDoNotCancelOnLargeOffsets) {
  Frame frame = {random.keys("k", Keys::Few, 900, 1000003),
                 random.column("x", VC_FLOAT64, 900, Spread::Small, 0.1),
                 random.column("n", VC_INT64, 900, Spread::Small, 0.1)};
  frame[0].cells[0] = integer_cell(-1);  // A group of one.
  for (std::size_t row = 0; row < 900; ++row) {
    frame[1].cells[row].real += 1e12;
    frame[2].cells[row].integer +=
        frame[2].cells[row].valid ? ((frame[0].cells[row].integer % 3) - 1) << 61 : 0;
  }
  const std::vector<Expr> spreads = {aggregate(VC_VAR, col("x")), aggregate(VC_STD, col("n")),
                                     call("aggregate", {col("x"), col("n")}, VC_CORR)};
  EXPECT_TRUE(agrees(frame, {GroupBy{{col("k")}, spreads}}, 1));
}

TEST_P(Groups, QuantilesAndDistinctCounts) {
  for (const VcType type : {VC_INT16, VC_FLOAT64}) {
    const Frame frame = {random.column("k", VC_INT8, 1500, Spread::Extreme, 0.1),
                         random.column("a", type, 1500, Spread::Extreme, 0.3)};
    GroupBy step{{col("k")}, aggregates_of("a", {VC_MEDIAN, VC_N_UNIQUE})};
    step.aggregates.push_back(quantile(col("a"), 0.3, type == VC_INT16 ? VC_NEAREST : VC_HIGHER));
    EXPECT_TRUE(agrees(frame, {step}, 1));
  }
}

TEST_P(Groups, MoreAggregatesThanOnePassTakes) {
  Frame frame = {random.keys("k", Keys::Few, 300, 1000003)};
  GroupBy step{{col("k")}, {}};
  for (int i = 0; i < 48; ++i) {
    frame.push_back(random.column("x" + std::to_string(i), VC_INT8, 300, Spread::Small, 0));
    step.aggregates.push_back(aggregate(VC_SUM, col(frame.back().name)));
  }
  EXPECT_TRUE(agrees(frame, {step}, 1));
}

TEST_P(Groups, UniqueAndFirstRows) {
  const Frame frame = {random.column("k", VC_INT16, 600, Spread::Offset, 0.1),
                       random.column("a", VC_FLOAT32, 600, Spread::Small, 0.1)};
  const Filter some{call("lt", {col("a"), integer(4)})};
  for (const VcKeep keep : {VC_KEEP_FIRST, VC_KEEP_LAST, VC_KEEP_NONE}) {
    EXPECT_TRUE(agrees(frame, {some, Unique{{"k", "a"}, keep, true}}));
  }
  EXPECT_TRUE(agrees({frame[0]}, {Unique{{"k"}, VC_KEEP_ANY, false}}, 1));
  const Frame few = {random.keys("k", Keys::Few, 600, 1), frame[1]};
  for (const std::uint64_t rows : {0UL, 2UL, ~0UL}) {
    EXPECT_TRUE(agrees(few, {some, GroupHead{rows, rows == 2}}));
  }
}

// Past the sizes at which a strategy is chosen without an estimate.
using EstimatedGroups = BackendTest;
ON_BACKENDS(EstimatedGroups, kPlainBackends);

TEST_P(EstimatedGroups, LeadersAreFoundBeforeASort) {
  for (const auto& [type, spread] : {std::pair(VC_FLOAT64, Spread::Extreme),
                                     {VC_INT8, Spread::Small},
                                     {VC_INT8, Spread::Constant}}) {
    const Frame frame = {random.keys("k", Keys::Few, 20'000, 1),
                         random.column("a", type, 20'000, spread, 0.0005),
                         random.column("b", VC_INT16, 20'000, Spread::Extreme, 0.1)};
    for (const VcOrder order : {VC_DESCENDING, VC_NULLS_FIRST}) {
      const Query query = {Filter{call("is_not_null", {col("b")})},
                           Sort{{col("a"), col("b")}, {order, VC_ASCENDING}}, GroupHead{3, false}};
      EXPECT_TRUE(agrees(frame, query));
      EXPECT_NE(explain(context, frame, query).find("first of their group"), std::string::npos);
    }
  }
}

TEST_P(EstimatedGroups, EachStrategyIsChosenAndShown) {
  const Query query = {GroupBy{{col("k")}, aggregates_of("a", {VC_SUM})}};
  const auto expect = [&](Keys keys, std::int64_t spacing, std::string_view strategy) {
    const Frame frame = {random.keys("k", keys, 50'000, spacing),
                         random.column("a", VC_INT8, 50'000, Spread::Small, 0)};
    EXPECT_TRUE(agrees(frame, query, 1));
    const std::string text = explain(context, frame, query, VC_EXPLAIN_ANALYZE);
    EXPECT_NE(text.find(strategy), std::string::npos) << text;
    EXPECT_EQ(text.find("out of room"), std::string::npos) << text;
  };
  expect(Keys::Few, 1, "group   an array of 20 slots");
  expect(Keys::Skewed, 1'000'003, "group   a hash table");
  expect(Keys::Distinct, 1'000'003, "one for each run of the sorted rows");
}

TEST_P(EstimatedGroups, CountsThatExactlyFillSharedMemory) {
  // Of 16, 32 and 48 KiB. Validation objects if the kernel takes a byte more than the device has.
  for (const std::size_t groups : {4096, 8192, 12288}) {
    const Frame frame = {random.keys("k", Keys::Distinct, groups, 1)};
    EXPECT_TRUE(agrees(frame, {GroupBy{{col("k")}, aggregates_of("k", {VC_LEN})}}, 1));
  }
}

TEST_P(EstimatedGroups, AWrongEstimateGrowsTheTable) {
  VcContextOptions options = GetParam().options;
  options.tuning = "guess_groups=2,thread_rows=2";
  context = open_context(options);
  const Frame frame = {random.keys("k", Keys::Distinct, 5000, 1'000'003)};
  const Query query = {GroupBy{{col("k")}, aggregates_of("k", {VC_LEN})}};
  EXPECT_TRUE(agrees(frame, query, 1));
  EXPECT_NE(explain(context, frame, query, VC_EXPLAIN_ANALYZE).find("ran out of room"),
            std::string::npos);
}

}  // namespace
}  // namespace test
