#include "support/harness.h"

namespace test {
namespace {

using Plans = BackendTest;
ON_EVERY_BACKEND(Plans);

// Either side of a word, a tile, a sort's tile, a compaction's span and the tests' smallest batch.
const std::vector<std::size_t> kSizes = {0,    1,     31,    32,    33,    63,    64,
                                         65,   255,   256,   257,   1023,  1025,  4095,
                                         4097, 16383, 16385, 32767, 32768, 32769, 70001};

std::vector<Expr> every_aggregate(const Expr& input) {
  std::vector<Expr> exprs;
  for (VcAggregate kind = VC_SUM; kind <= VC_ALL; ++kind) {
    exprs.push_back(aggregate(kind, input));
  }
  return exprs;
}

// Ends and nulls are planted, so that every size gives the same kernels.
Data steady_column(Generator& random, const char* name, VcType type, std::size_t rows) {
  Data data = random.column(name, type, rows, Spread::Extreme, 0.1);
  if (rows > 2) {
    data.cells[0] = integer_cell(lowest(type));
    data.cells[1] = integer_cell(highest(type));
    data.cells[2].valid = false;
  }
  return data;
}

TEST_P(Plans, EverySize) {
  for (const std::size_t rows : kSizes) {
    SCOPED_TRACE(rows);
    const Frame frame = {steady_column(random, "a", VC_INT32, rows),
                         steady_column(random, "p", VC_BOOL, rows)};
    EXPECT_TRUE(agrees(frame, {}));
    EXPECT_TRUE(agrees(frame, {Select{{call("negate", {col("a")}), call("not", {col("p")})}}}));
    EXPECT_TRUE(agrees(frame, {Filter{col("p")}}));
    EXPECT_TRUE(
        agrees(frame, {Select{{aggregate(VC_SUM, col("a")), aggregate(VC_LAST, col("a"))}}}));
    EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {VC_DESCENDING}}}));
  }
}

TEST_P(Plans, EveryWidthAlone) {
  for (const VcType type : {VC_BOOL, VC_UINT8, VC_INT16, VC_FLOAT32, VC_INT64}) {
    SCOPED_TRACE(vc_type_name(type));
    for (const double share : {0.0, 0.02, 0.5, 1.0}) {
      Frame frame = {steady_column(random, "a", type, 50'001), {.name = "p", .type = VC_BOOL}};
      for (std::size_t row = 0; row < 50'001; ++row) {
        frame[1].cells.push_back(integer_cell(random.chance(share) ? 1 : 0));
      }
      EXPECT_TRUE(agrees(frame, {Filter{col("p")}, Select{{col("a")}}}));
      EXPECT_TRUE(agrees(frame, {Select{{call("if_else", {col("p"), col("a"), lit({})})}}}));
    }
  }
}

// The CPU packs the live rows when few are left, so each share meets it at another stage.
TEST_P(Plans, ChainsOfFiltersAtEveryShare) {
  const Frame frame = {random.column("a", VC_INT8, 9000, Spread::Small, 0.1),
                       random.column("b", VC_FLOAT64, 9000, Spread::Small, 0.1),
                       random.column("p", VC_BOOL, 9000, Spread::Small, 0.1)};
  for (const int limit : {-21, -19, -12, 0, 21}) {
    const Expr bound = lit(from_scalar(vc_int(limit)));
    Query query = {Slice{.offset = 3, .length = 8990}, RowIndex{"row"},
                   Filter{call("lt", {col("a"), bound})},
                   Filter{call("or", {col("p"), call("lt", {col("b"), col("a")})})},
                   Filter{call("lt", {col("b"), bound})}};
    EXPECT_TRUE(agrees(frame, query)) << limit;
    query.emplace_back(Select{{aggregate(VC_SUM, col("row")), aggregate(VC_MIN, col("b")),
                               aggregate(VC_FIRST, col("p")), aggregate(VC_LAST, col("a"))}});
    EXPECT_TRUE(agrees(frame, query)) << limit;
  }
}

TEST_P(Plans, Slices) {
  const Frame frame = {steady_column(random, "a", VC_INT16, 40'000),
                       steady_column(random, "p", VC_BOOL, 40'000)};
  for (const std::int64_t offset :
       {0, 1, 29, 32, 32'760, 39'999, 40'000, 50'000, -1, -33, -40'001}) {
    for (const std::uint64_t length : {0UL, 1UL, 37UL, 33'000UL, ~0UL}) {
      EXPECT_TRUE(agrees(frame, {Slice{.offset = offset, .length = length}}))
          << offset << " " << length;
    }
    EXPECT_TRUE(agrees(
        frame, {RowIndex{"before"}, Slice{.offset = offset, .length = 100}, RowIndex{"after"},
                Select{{aggregate(VC_FIRST, col("before")), aggregate(VC_LAST, col("after"))}}}));
  }
}

TEST_P(Plans, GatherOfEveryType) {
  Frame frame;
  for (const VcType type : kAllTypes) {
    frame.push_back(random.column(vc_type_name(type), type, 100,
                                  type % 2 == 0 ? Spread::Extreme : Spread::Offset,
                                  0.1 * (type % 3)));
  }
  for (const VcType type : {VC_INT8, VC_UINT64}) {
    Data indices = random.column("", type, 3000, Spread::Small, 0.1);
    for (Cell& index : indices.cells) {
      index.integer = index.valid ? random.below(100) : index.integer;
    }
    EXPECT_TRUE(agrees(frame, {Gather{indices}}));
    indices.cells[2999] = integer_cell(101);
    indices.cells[1234] = integer_cell(100);
    EXPECT_TRUE(is_refused(VC_ERROR_INDEX_OUT_OF_RANGE, "index 100 is out of range for 100 rows",
                           [&] { library_run(context, {frame[4]}, {Gather{indices}}); }));
  }
}

TEST_P(Plans, GatherAtTheEdges) {
  const Frame none = {{.name = "a", .type = VC_INT32}};
  const Frame some = {random.column("a", VC_INT32, 5, Spread::Extreme, 0)};
  for (const Frame& frame : {none, some}) {
    for (const Cell& index :
         {Cell{}, integer_cell(0), integer_cell(-1), integer_cell(Int128{1} << 32)}) {
      EXPECT_TRUE(
          agrees(frame, {Gather{{.name = "", .type = VC_INT64, .cells = {index, Cell{}}}}}));
    }
    EXPECT_TRUE(agrees(frame, {Gather{{.name = "", .type = VC_NULL, .cells = {Cell{}}}}}));
    EXPECT_TRUE(agrees(frame, {Gather{{.name = "", .type = VC_UINT8}}}));
  }
}

TEST_P(Plans, AggregatesOfEveryType) {
  for (const VcType type : kAllTypes) {
    SCOPED_TRACE(vc_type_name(type));
    // Extreme 64-bit integers overflow their sum, which has its own test.
    const Spread spread = is_integer(type) && bits_of(type) == 64 ? Spread::Small : Spread::Extreme;
    Frame frame = {random.column("a", type, 40'000, spread, 0.1)};
    expect_agreement(frame, every_aggregate(col("a")));
    if (is_float(type)) {
      expect_agreement({random.column("a", type, 40'000, Spread::Small, 0.1)},
                       every_aggregate(col("a")));
    }
    frame[0].cells.clear();
    expect_agreement(frame, every_aggregate(col("a")));
  }
}

TEST_P(Plans, SumsAreExactOrAnError) {
  for (const VcType type : {VC_INT64, VC_UINT64}) {
    Frame frame = {random.column("a", type, 40'000, Spread::Extreme, 0.1)};
    EXPECT_TRUE(is_refused(VC_ERROR_OVERFLOW, "the sum of 'a'", [&] {
      library_run(context, frame, {Select{{aggregate(VC_SUM, col("a"))}}});
    }));
    expect_agreement(frame, {aggregate(VC_MEAN, col("a")), aggregate(VC_MIN, col("a")),
                             aggregate(VC_MAX, col("a"))});
  }
  // The total fits, though no running sum in row order does.
  Frame frame = {{.name = "a", .type = VC_INT64}};
  frame[0].cells.resize(20'000, integer_cell(highest(VC_INT64)));
  frame[0].cells.resize(40'000, integer_cell(lowest(VC_INT64)));
  EXPECT_EQ(
      library_run(context, frame, {Select{{aggregate(VC_SUM, col("a"))}}})[0].cells[0].integer,
      -20'000);
}

TEST_P(Plans, FloatSumsRepeatBitForBit) {
  Frame frame = {{.name = "a", .type = VC_FLOAT64}};
  for (int row = 0; row < 100'000; ++row) {
    frame[0].cells.push_back(real_cell(1.0 / static_cast<double>(1 + random.below(1000))));
  }
  const Query sum = {Select{{aggregate(VC_SUM, col("a"))}}};
  const Data first = library_run(context, frame, sum)[0];
  for (int run = 0; run < 3; ++run) {
    EXPECT_TRUE(same_data(library_run(context, frame, sum)[0], first));
  }
}

TEST_P(Plans, AggregatesAfterFiltersAndAmongRows) {
  const Frame frame = {random.column("a", VC_INT16, 40'000, Spread::Extreme, 0.3),
                       random.column("p", VC_BOOL, 40'000, Spread::Small, 0.1)};
  const Expr mean = aggregate(VC_MEAN, col("a"));
  const Select ends{
      {aggregate(VC_FIRST, col("a")), aggregate(VC_LAST, col("a")), aggregate(VC_LEN, col("a"))}};
  EXPECT_TRUE(agrees(frame, {Filter{col("p")}, ends}));
  EXPECT_TRUE(agrees(frame, {Filter{call("is_null", {col("p")})}, Filter{col("p")}, ends}));
  EXPECT_TRUE(agrees(frame, {Filter{call("and", {col("p"), call("gt", {col("a"), mean})})}}));
  EXPECT_TRUE(agrees(frame, {Select{{call("div", {aggregate(VC_MAX, call("sub", {col("a"), mean})),
                                                  aggregate(VC_COUNT, col("p"))})}}}));
}

TEST_P(Plans, SortOfEveryType) {
  for (const VcType type : kNumericTypes) {
    SCOPED_TRACE(vc_type_name(type));
    const Frame frame = {random.column("a", type, 9000, Spread::Extreme, 0)};
    for (const VcOrder order : {VC_ASCENDING, VC_DESCENDING}) {
      EXPECT_TRUE(agrees(frame, {RowIndex{"row"}, Sort{{col("a")}, {order}}}));
    }
    EXPECT_TRUE(agrees({random.column("a", type, 700, Spread::Extreme, 0)},
                       {Sort{{col("a")}, {VC_ASCENDING}}}));
  }
}

TEST_P(Plans, SortIsStableOnEverySpread) {
  for (const Spread spread : {Spread::Small, Spread::Offset, Spread::Constant}) {
    for (const std::size_t rows : {900, 3000, 70'000}) {
      const Frame frame = {random.column("a", VC_INT64, rows, spread, 0),
                           random.column("payload", VC_FLOAT64, rows, Spread::Extreme, 0)};
      EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {rows == 3000 ? VC_ASCENDING : VC_DESCENDING}}}));
    }
  }
}

// Keys that differ only in their lowest bits, beside keys that span the whole range.
TEST_P(Plans, SortOfClustersAndFrequentKeys) {
  Frame frame = {random.column("a", VC_UINT64, 9000, Spread::Extreme, 0)};
  const std::vector<Int128> centres = {0, Int128{1} << 63, highest(VC_UINT64) - 40};
  for (Cell& cell : frame[0].cells) {
    if (random.chance(0.9)) {
      cell.integer = random.pick(centres) + (random.chance(0.5) ? 40 : random.below(40));
    }
  }
  for (const VcOrder order : {VC_ASCENDING, VC_DESCENDING}) {
    EXPECT_TRUE(agrees(frame, {RowIndex{"row"}, Sort{{col("a")}, {order}}}));
    EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {order}}}));
  }
}

// A GPU plans from a sample, which misses a rare cluster. Each size overflows something else.
TEST_P(Plans, SortOfEvenKeysAroundACluster) {
  for (const VcType type : {VC_INT32, VC_UINT64, VC_FLOAT64}) {
    for (const std::size_t cluster : {0, 30, 1100}) {
      Frame frame = {{.name = "a", .type = type}};
      for (std::size_t row = 0; row < 40'000; ++row) {
        const std::uint64_t bits = row < cluster ? 77 + random.below(3) : random.below(~0ULL);
        frame[0].cells.push_back(from_bits(bits, type));
      }
      const VcOrder order = cluster == 30 ? VC_DESCENDING : VC_ASCENDING;
      EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {order}}})) << cluster;
      EXPECT_TRUE(agrees(frame, {RowIndex{"row"}, Sort{{col("a")}, {order}}})) << cluster;
    }
  }
}

TEST_P(Plans, SortWithNullsAndSeveralKeys) {
  for (const VcType type : {VC_NULL, VC_BOOL, VC_DATE32, VC_UINT64, VC_FLOAT32, VC_FLOAT64}) {
    SCOPED_TRACE(vc_type_name(type));
    const Frame frame = {random.column("a", type, 5000, Spread::Extreme, 0.2),
                         random.column("b", VC_INT8, 5000, Spread::Small, 0.2)};
    for (VcOrder order = 0; order < 4; ++order) {
      EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {order}}}));
    }
    EXPECT_TRUE(agrees(frame, {Sort{{col("b"), col("a")}, {VC_DESCENDING, VC_NULLS_FIRST}}}));
  }
}

// Their kinds are one number in the kernel, which here passes 32 bits.
TEST_P(Plans, ManyExtremesInOnePass) {
  Frame frame;
  Select extremes;
  for (int i = 0; i < 16; ++i) {
    frame.push_back(steady_column(random, ("x" + std::to_string(i)).c_str(), VC_INT8, 300));
    extremes.exprs.push_back(aggregate(VC_MAX, col(frame.back().name)));
  }
  EXPECT_TRUE(agrees(frame, {extremes}));
}

TEST_P(Plans, WideTables) {
  Frame frame;
  Select sums;
  for (int i = 0; i < 100; ++i) {
    frame.push_back(steady_column(random, ("x" + std::to_string(i)).c_str(), VC_INT32, 300));
    sums.exprs.push_back(aggregate(VC_SUM, col(frame.back().name)));
  }
  const Filter filter{call("lt", {col("x0"), col("x1")})};
  EXPECT_TRUE(agrees(frame, {filter}));
  EXPECT_TRUE(agrees(frame, {filter, sums}));
}

}  // namespace
}  // namespace test
