// The steps that depend on the order of a whole column: top-k, quantiles, running totals, concat.
#include <limits>

#include "support/harness.h"

namespace test {
namespace {

using Order = BackendTest;
ON_EVERY_BACKEND(Order);

// Even wide keys. In some rows they repeat one of a few, or differ from it only in the lowest bits.
Data repeating_keys(Generator& random, VcType type, double repeats, std::size_t near_misses) {
  Data keys{.name = "a", .type = type};
  const std::vector<std::uint64_t> frequent = {random.below(~0ULL), random.below(~0ULL),
                                               random.below(~0ULL)};
  for (std::size_t row = 0; row < 40'000; ++row) {
    keys.cells.push_back(from_bits(random.chance(repeats)
                                       ? frequent[random.chance(0.8) ? 0 : random.below(3)]
                                       : random.below(~0ULL),
                                   type));
  }
  for (std::size_t i = 0; i < near_misses; ++i) {
    keys.cells[random.below(40'000)] = from_bits(frequent[2 - (i % 3)] ^ (i + 1), type);
  }
  return keys;
}

// A GPU orders the first bits and mends the rest: nothing, a few keys' rows, or too many of them.
TEST_P(Order, SortOfWideKeysThatRepeat) {
  for (const std::size_t near_misses : {0, 2, 3}) {
    const VcType type = near_misses == 0 ? VC_FLOAT64 : VC_INT64;
    Frame frame = {repeating_keys(random, type, 0.6, near_misses)};
    EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {VC_ASCENDING}}})) << near_misses;
    frame[0].cells[near_misses] = Cell{};
    EXPECT_TRUE(agrees(frame, {RowIndex{"row"}, Sort{{col("a")}, {VC_DESCENDING}}})) << near_misses;
  }
}

// The one row out of place lies at the edge of a block, a tile or a task of the CPU's.
TEST_P(Order, SortOfRowsThatAreAlmostInOrder) {
  for (const std::size_t odd_one : {0, 1, 64, 512, 2048, 4999}) {
    Data keys{.name = "a", .type = VC_INT64};
    for (std::size_t row = 0; row < 5000; ++row) {
      keys.cells.push_back(integer_cell(row == odd_one ? -1 : Int128{row / 2}));
    }
    for (const VcOrder order : {VC_ASCENDING, VC_DESCENDING}) {
      EXPECT_TRUE(agrees({keys}, {RowIndex{"row"}, Sort{{col("a")}, {order}}})) << odd_one;
    }
  }
}

// From `many_rows` on, a back end is given the nulls of a single key.
TEST_P(Order, SortOfManyRowsWithNulls) {
  for (const auto& [spread, nulls] : {std::pair(Spread::Extreme, 0.05),
                                      {Spread::Extreme, 0.999},
                                      {Spread::Constant, 0.3},
                                      {Spread::Constant, 1.0}}) {
    const Frame frame = {random.column("a", VC_INT32, 20'011, spread, nulls)};
    EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {VC_DESCENDING}}})) << nulls;
    EXPECT_TRUE(agrees(frame, {RowIndex{"row"}, Sort{{col("a")}, {VC_NULLS_FIRST}}})) << nulls;
  }
  // These columns are gathered, and the filter leaves few rows or none.
  const Frame frame = {random.column("a", VC_FLOAT64, 20'011, Spread::Extreme, 0.5),
                       random.column("b", VC_FLOAT32, 20'011, Spread::Small, 0.1)};
  for (const Int128 kept : {0, 1, 40, 20'011}) {
    EXPECT_TRUE(agrees(frame, {RowIndex{"row"}, Filter{call("lt", {col("row"), integer(kept)})},
                               Sort{{col("a")}, {VC_NULLS_FIRST}}}));
  }
}

// Later passes may mix up equal digits only in tiles that lie within one run of the earlier ones.
TEST_P(Order, SortOfIntegersWithLongRunsOfLowBits) {
  Frame frame = {{.name = "a", .type = VC_INT32}};
  for (std::size_t row = 0; row < 50'000; ++row) {
    frame[0].cells.push_back(integer_cell((random.below(3) << 20) + (random.below(200) << 8) +
                                          (random.chance(0.5) ? 0 : random.below(4))));
  }
  for (const VcOrder order : {VC_ASCENDING, VC_DESCENDING}) {
    EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {order}}}));
  }
}

TEST_P(Order, SortOfFewRowsIsStable) {
  for (const std::size_t rows : {2, 15, 17, 1024, 1025, 4096, 4097}) {
    const Frame frame = {random.column("a", VC_FLOAT64, rows, Spread::Small, 0),
                         random.column("b", VC_FLOAT32, rows, Spread::Extreme, 0)};
    EXPECT_TRUE(agrees(frame, {Sort{{col("a")}, {rows % 2 == 0 ? VC_ASCENDING : VC_DESCENDING}}}));
  }
}

// On a GPU, most workgroups that keep nothing leave without a running total.
TEST_P(Order, AFilterKeepsRowsThatLieFarApart) {
  const Frame frame = {random.column("a", VC_INT8, 1'200'000, Spread::Small, 0.1)};
  const auto is_row = [](Int128 row) { return call("eq", {col("row"), integer(row)}); };
  for (const Int128 last : {40'000, 1'150'000, 1'199'999}) {
    EXPECT_TRUE(
        agrees(frame, {RowIndex{"row"}, Filter{call("or", {is_row(20'000), is_row(last)})}}));
  }
}

TEST_P(Order, FirstRowsOfASort) {
  for (const Spread spread : {Spread::Extreme, Spread::Small}) {
    const Frame frame = {random.column("a", VC_FLOAT64, 20'000, spread, 0.1),
                         random.column("b", VC_INT8, 20'000, Spread::Small, 0.1)};
    const Sort sort{{col("a"), col("b")},
                    {spread == Spread::Small ? VC_NULLS_FIRST : VC_DESCENDING, VC_ASCENDING}};
    for (const std::uint64_t length : {0, 1, 100, 2400, 19'999}) {
      EXPECT_TRUE(agrees(frame, {sort, Slice{.offset = length == 100 ? 7 : 0, .length = length}}))
          << length;
    }
    const Query rare = {Filter{call("eq", {col("b"), integer(3)})}, sort,
                        Slice{.offset = 0, .length = 600}};
    EXPECT_TRUE(agrees(frame, rare));
  }
}

// The threshold falls on NaNs, on nulls and on plain numbers in turn.
TEST_P(Order, FirstRowsByOneKey) {
  for (const double share : {0.002, 0.3, 0.999}) {
    Frame frame = {
        random.column("a", VC_FLOAT32, 20'000, Spread::Extreme, share == 0.3 ? 0.3 : 0.001)};
    for (Cell& cell : frame[0].cells) {
      cell.real = random.chance(share) ? std::numeric_limits<double>::quiet_NaN() : cell.real;
    }
    for (VcOrder order = 0; order < 4; ++order) {
      EXPECT_TRUE(agrees(
          frame, {RowIndex{"row"}, Sort{{col("a")}, {order}}, Slice{.offset = 0, .length = 300}}))
          << share << " " << order;
    }
  }
}

TEST_P(Order, FirstRowsThatTieInTheirLeadingBits) {
  const Frame frame = {random.column("a", VC_BOOL, 40'000, Spread::Small, 0.05),
                       random.column("b", VC_FLOAT64, 40'000, Spread::Extreme, 0.1)};
  const Expr same = call("is_null", {col("row")});
  for (const Sort& sort :
       {Sort{{same}, {VC_DESCENDING}},
        Sort{{same, col("b"), col("a")}, {VC_ASCENDING, VC_NULLS_FIRST, VC_DESCENDING}}}) {
    const Query query = {RowIndex{"row"}, sort, Slice{.offset = 3, .length = 50}};
    EXPECT_TRUE(agrees(frame, query));
    const std::string text = explain(context, frame, query, VC_EXPLAIN_ANALYZE);
    EXPECT_EQ(text.find("sort", text.rfind("among the first")) != std::string::npos &&
                  text.find("over 40000 rows", text.rfind("among the first")) == std::string::npos,
              !GetParam().has("optimize=0"))
        << text;
  }
}

TEST_P(Order, FirstRowsOfSortedInputAreSelected) {
  const Frame frame = {random.keys("a", Keys::Sorted, 40'000, 1)};
  for (const VcOrder order : {VC_ASCENDING, VC_DESCENDING}) {
    const Query query = {RowIndex{"row"}, Sort{{col("a")}, {order}},
                         Slice{.offset = 0, .length = 50}};
    EXPECT_TRUE(agrees(frame, query));
    EXPECT_EQ(explain(context, frame, query).find("among the first 50") == std::string::npos,
              GetParam().has("optimize=0"));
  }
}

TEST_P(Order, QuantilesAndDistinctCounts) {
  for (const auto& [type, spread] : {std::pair(VC_FLOAT64, Spread::Extreme),
                                     {VC_INT64, Spread::Extreme},
                                     {VC_INT16, Spread::Small},
                                     {VC_BOOL, Spread::Small},
                                     {VC_NULL, Spread::Small}}) {
    if (!GetParam().is_cpu() && !GetParam().is_automatic() && type != VC_FLOAT64) {
      continue;  // Compiling takes long, and the rest differ only above the back end.
    }
    SCOPED_TRACE(vc_type_name(type));
    Select all{{aggregate(VC_MEDIAN, col("a")), aggregate(VC_N_UNIQUE, col("a")),
                quantile(col("a"), 1, VC_LINEAR)}};
    for (const VcInterpolation way : {VC_NEAREST, VC_LOWER, VC_HIGHER, VC_MIDPOINT, VC_LINEAR}) {
      all.exprs.push_back(quantile(col("a"), 0.37, way));
    }
    const Frame frame = {random.column("a", type, 20'000, spread, 0.1)};
    EXPECT_TRUE(agrees(frame, {all}));
    EXPECT_TRUE(agrees(frame, {Filter{call("is_null", {col("a")})}, all}));
  }
}

TEST_P(Order, SpreadsOfWholeColumns) {
  Frame frame = {random.column("x", VC_FLOAT64, 9000, Spread::Small, 0.1),
                 random.column("n", VC_UINT64, 9000, Spread::Small, 0.1)};
  for (std::size_t row = 0; row < 9000; ++row) {
    frame[0].cells[row].real += 1e13;
    frame[1].cells[row].integer = highest(VC_UINT64) - frame[1].cells[row].integer;
  }
  const Select spreads{{aggregate(VC_STD, col("x")), aggregate(VC_VAR, col("n")),
                        call("aggregate", {col("x"), col("n")}, VC_CORR)}};
  for (const std::uint64_t rows : {9000, 1, 0}) {
    EXPECT_TRUE(agrees(frame, {Slice{.offset = 0, .length = rows}, spreads})) << rows;
  }
}

TEST_P(Order, CumulativeSums) {
  const Select totals{{call("cum_sum", {col("a")})}};
  for (const VcType type : {VC_BOOL, VC_INT8, VC_UINT32, VC_FLOAT32}) {
    const Frame frame = {
        random.column("a", type, 70'001, is_float(type) ? Spread::Small : Spread::Extreme, 0.1)};
    EXPECT_TRUE(agrees(frame, {totals})) << vc_type_name(type);
  }
  for (const std::size_t rows : {0, 1, 4096, 4097}) {
    const Frame frame = {random.column("a", VC_INT64, rows, Spread::Small, 0)};
    EXPECT_TRUE(agrees(frame, {totals}));
    EXPECT_TRUE(agrees(frame, {Slice{.offset = 3, .length = 4000}, totals}));
    EXPECT_TRUE(agrees(frame, {Filter{call("gt", {col("a"), integer(0)})}, totals}));
  }
}

TEST_P(Order, CumulativeSumsAreExactOrAnError) {
  const Cell most = integer_cell(highest(VC_INT64));
  Frame frame = {{.name = "a",
                  .type = VC_INT64,
                  .cells = {most, integer_cell(lowest(VC_INT64)), most, integer_cell(1)}}};
  const Select totals{{call("cum_sum", {col("a")})}};
  EXPECT_TRUE(agrees(frame, {totals}));
  frame[0].cells.insert(frame[0].cells.end(), {integer_cell(1), integer_cell(-1)});
  EXPECT_TRUE(is_refused(VC_ERROR_OVERFLOW, "of 'a' does not fit int64 in row 4", [&] {
    library_run(context, frame, {totals, Slice{.offset = 5, .length = 1}});
  }));
}

TEST_P(Order, Concatenation) {
  const auto part = [&](std::size_t rows, Spread spread, double nulls) {
    return Frame{random.column("a", VC_INT32, rows, spread, nulls),
                 random.column("p", VC_BOOL, rows, spread, nulls)};
  };
  const Concat rest{{part(0, Spread::Small, 0), part(37, Spread::Extreme, 0.3),
                     part(27, Spread::Small, 0), part(40'001, Spread::Small, 0)}};
  for (const std::size_t rows : {0, 64, 1001}) {
    EXPECT_TRUE(agrees(part(rows, Spread::Small, 0), {rest})) << rows;
  }
  EXPECT_TRUE(agrees(part(100, Spread::Small, 0),
                     {Filter{col("p")}, rest, Select{{aggregate(VC_LEN, integer(0))}}}));
}

TEST_P(Order, SeveralNarrowColumnsMoveAsOneWord) {
  const Frame frame = {random.column("a", VC_INT64, 5000, Spread::Small, 0.1),
                       random.column("b", VC_BOOL, 5000, Spread::Small, 0.1),
                       random.column("c", VC_DATE32, 5000, Spread::Offset, 0.1),
                       random.column("d", VC_INT16, 5000, Spread::Extreme, 0)};
  const Query query = {Sort{{col("b"), col("a")}, {VC_NULLS_FIRST, VC_DESCENDING}}};
  EXPECT_TRUE(agrees(frame, query));
  EXPECT_EQ(explain(context, frame, query).find("through the sorted order"), std::string::npos);
}

}  // namespace
}  // namespace test
