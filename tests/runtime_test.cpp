// What the library promises about memory, kernels, planning and threads, beyond right results.
#include <thread>

#include "support/harness.h"

namespace test {
namespace {

class Runtime : public BackendTest {
 protected:
  static Expr below(const char* name, std::int64_t limit) {
    return call("lt", {col(name), lit(from_scalar(vc_int(limit)))});
  }

  static Data counting(const char* name, VcType type, Int128 first, std::size_t rows) {
    Data data{.name = name, .type = type};
    for (std::size_t row = 0; row < rows; ++row) {
      data.cells.push_back(integer_cell(first + row));
    }
    return data;
  }

  Frame frame = {counting("a", VC_INT32, 0, 1000), counting("unused", VC_INT64, 0, 1000)};
};
ON_BACKENDS(Runtime, kPlainBackends);

class VulkanRuntime : public Runtime {};
ON_BACKENDS(VulkanRuntime, std::vector{kPlainBackends[0]});

class CpuRuntime : public Runtime {};
ON_BACKENDS(CpuRuntime, std::vector{kPlainBackends[1]});

// Whether the words appear in this order.
::testing::AssertionResult mentions(const std::string& text,
                                    const std::vector<std::string>& words) {
  std::size_t position = 0;
  for (const std::string& word : words) {
    position = text.find(word, position);
    if (position == std::string::npos) {
      return ::testing::AssertionFailure() << "'" << word << "' is missing or early in:\n" << text;
    }
  }
  return ::testing::AssertionSuccess();
}

TEST_P(Runtime, AnOutlierThatTheSampleMissesSurvives) {
  for (const Int128 outlier : {Int128{-200}, Int128{70'000}, highest(VC_INT64)}) {
    Data data = random.column("", VC_INT64, 300'000, Spread::Small, 0.1);
    data.cells[1000] = integer_cell(outlier);
    EXPECT_TRUE(same_data(download(context, upload(context, data)), data));
  }
}

TEST_P(Runtime, FloatsWithFewDecimalPlacesArriveBitForBit) {
  const Context own = open_context({.device = GetParam().options.device,
                                    .tuning = "many_rows=1024,batch_rows=8192,thread_rows=2"});
  on_every_target([&] {
    for (const auto& [divisor, step] : {std::pair(1.0, 1), {100.0, 0}, {1e2, 7}, {1e6, 107'003}}) {
      for (const double outlier : {0.0, -0.0, 0.1 + 0.2, 1e5, 3e9, HUGE_VAL, std::nan("")}) {
        Data data = random.column("", VC_FLOAT64, 20'003, Spread::Small, step == 7 ? 0.1 : 0);
        for (int row = 0; Cell& cell : data.cells) {
          cell.real = (((row++ - 10'000) * step) + 3) / divisor;
        }
        data.cells[100].real = outlier;
        EXPECT_TRUE(same_data(download(own, upload(own, data)), data));
      }
    }
  });
}

TEST_P(Runtime, AChainIsOnePipelineOverTheColumnsThatItUses) {
  const std::string text = explain(context, frame,
                                   {WithColumn{.name = "b", .expr = call("abs", {col("a")})},
                                    Filter{below("b", 10)}, Select{{aggregate(VC_SUM, col("b"))}}},
                                   VC_EXPLAIN_ANALYZE);
  EXPECT_TRUE(mentions(
      text, {"1. pipeline over 1000 rows, giving 1 in ", " ms",
             GetParam().is_cpu() ? "a: int32\n" : "a: int32 in 16 bits", "filter", "sum(b)"}));
  EXPECT_EQ(text.find("2. "), std::string::npos);
  EXPECT_EQ(text.find("unused"), std::string::npos);
}

TEST_P(Runtime, FiltersMoveBeforeASortAndCastsAfterIt) {
  const char* strategy = GetParam().is_cpu() ? "sort, " : "radix sort, 2 passes";
  const Query query = {Select{{col("a")}}, Sort{{col("c0")}, {VC_DESCENDING}}, Select{{col("c0")}},
                       Filter{below("c0", 10)}};
  EXPECT_TRUE(mentions(explain(context, frame, query, VC_EXPLAIN_ANALYZE),
                       {"filter", strategy, "over 10 rows"}));
  EXPECT_TRUE(mentions(
      explain(context, frame,
              {Select{{cast(col("a"), VC_FLOAT64, true)}}, Sort{{col("c0")}, {VC_ASCENDING}}}),
      {strategy, "cast(a, float64)"}));
}

TEST_P(CpuRuntime, RunningOutOfMemoryLosesNothing) {
  const Context small = open_context(
      {.device = GetParam().options.device, .memory_limit = 1 << 20, .tuning = "thread_rows=2"});
  const Data data = random.column("a", VC_FLOAT64, 100'000, Spread::Small, 0);
  const Column column = upload(small, data);
  const std::uint64_t in_use = info_of(small).memory_in_use;
  EXPECT_TRUE(is_refused(VC_ERROR_OUT_OF_MEMORY, "limit of 1048576", [&] { upload(small, data); }));
  EXPECT_TRUE(is_refused(VC_ERROR_OUT_OF_MEMORY, "host memory",
                         [&] { make<Column>(vc_sort, small.get(), column.get(), 0); }));
  EXPECT_EQ(info_of(small).memory_in_use, in_use);

  // There is no room for every row, so the survivors are counted first.
  const Expr rare = call("eq", {col("a"), lit(from_scalar(vc_int(5)))});
  const auto mask = make<Column>(vc_compare, small.get(), VC_EQ, vc_column_operand(column.get()),
                                 vc_scalar_operand(vc_int(5)));
  EXPECT_TRUE(
      same_data(download(small, make<Column>(vc_filter, small.get(), column.get(), mask.get())),
                reference_run({data}, {Filter{rare}})[0]));
  EXPECT_LE(info_of(small).memory_in_use + info_of(small).memory_pooled, 1 << 20);
}

TEST_P(Runtime, AResultKeepsLittleUnusedMemory) {
  for (const char* tuning : {"thread_rows=2", "thread_rows=2,page_bytes=16384"}) {
    const Context own = open_context({.device = GetParam().options.device, .tuning = tuning});
    auto plan = build_plan(own, upload(own, Frame{counting("a", VC_INT32, 0, 200'000)}),
                           {Filter{below("a", 5000)}});
    auto result = make<Table>(vc_plan_collect, own.get(), plan.get());
    plan = nullptr;
    EXPECT_LT(info_of(own).memory_in_use, 2 * 4 * 5000);
    result = nullptr;
    EXPECT_EQ(info_of(own).memory_in_use, 0);
  }
}

TEST_P(Runtime, HandlesOutliveTheirContext) {
  const Column column = upload(context, frame[0]);
  ArrowSchema schema{};
  ArrowArray array{};
  check(vc_export_arrow(context.get(), column.get(), &schema, &array));
  context = nullptr;
  EXPECT_EQ(info_of(column).rows, 1000);
  EXPECT_EQ(static_cast<const std::int32_t*>(array.buffers[1])[999], 999);
  array.release(&array);
  schema.release(&schema);
}

TEST_P(Runtime, HandlesAreReleasedInAnyOrder) {
  std::array<std::size_t, 4> order = {0, 1, 2, 3};
  for (int turn = 0; turn < 4; ++turn) {
    std::array<std::shared_ptr<void>, 4> handles;
    {
      const Context own = open_context(GetParam().options);
      const Table table = upload(own, frame);
      const Plan plan = build_plan(own, table, {Filter{below("a", 10)}});
      handles = {own, table, plan, make<Table>(vc_plan_collect, own.get(), plan.get())};
    }
    std::ranges::rotate(order, order.begin() + 1);
    for (const std::size_t which : order) {
      handles.at(which) = nullptr;
      std::uint64_t rows = 10;
      std::size_t columns = 0;
      if (handles[3]) {
        check(vc_table_shape(static_cast<VcTable*>(handles[3].get()), &rows, &columns));
      }
      EXPECT_EQ(rows, 10);
    }
  }
}

TEST_P(Runtime, TimingAddsUpTheDevicesTime) {
  const Query query = {Filter{below("a", 10)}};
  library_run(context, frame, query);
  EXPECT_EQ(info_of(context).device_seconds, 0);
  check(vc_set_timing(context.get(), true));
  library_run(context, frame, query);
  EXPECT_GT(info_of(context).device_seconds, 0);
}

TEST_P(Runtime, ThreadsShareAContext) {
  std::vector<std::jthread> threads;
  for (int limit = 1; limit <= 8; ++limit) {
    threads.emplace_back([&, limit] {
      const Query query = {Filter{below("a", limit * 100L)}, Sort{{col("a")}, {VC_DESCENDING}}};
      for (int run = 0; run < 5; ++run) {
        EXPECT_TRUE(
            same_data(library_run(context, frame, query)[1], reference_run(frame, query)[1]));
      }
    });
  }
}

TEST_P(VulkanRuntime, IntegersAreStoredAtTheWidthOfTheirRange) {
  for (const auto& [rows, width] : {std::pair(256, 1), {257, 2}, {65'536, 2}, {65'537, 4}}) {
    const Data data = counting("", VC_INT64, lowest(VC_INT64), rows);
    const Column column = upload(context, data);
    const VcColumnInfo info = info_of(column);
    EXPECT_EQ(info.stored_bytes, rows * width);
    EXPECT_EQ(info.lower_bound.value.i, lowest(VC_INT64));
    EXPECT_EQ(info.upper_bound.value.i, lowest(VC_INT64) + rows - 1);
    EXPECT_FALSE(info.may_have_nulls);
    EXPECT_TRUE(same_data(download(context, column), data));
  }
}

TEST_P(VulkanRuntime, ValuesUnderNullsDoNotWidenAColumn) {
  const VcColumnInfo info =
      info_of(upload(context, random.column("", VC_INT64, 8000, Spread::Small, 0.5)));
  EXPECT_EQ(info.stored_bytes, 8000 + 1000);
  EXPECT_EQ(info.upper_bound.value.i, 20);
}

TEST_P(VulkanRuntime, LiteralsAndNamesNeverReachAKernel) {
  library_run(context, frame, {Filter{below("a", 10)}});
  const std::uint64_t compiled = info_of(context).kernels_compiled;
  frame[0].name = "\"; } void main() {";
  const Query query = {Filter{below(frame[0].name.c_str(), 987)}};
  EXPECT_EQ(library_run(context, frame, query)[0].cells.size(), 987);
  EXPECT_EQ(info_of(context).kernels_compiled, compiled);

  const std::string text = explain(context, frame, query, VC_EXPLAIN_CODE);
  const std::string code = text.substr(text.find("#version"));
  EXPECT_TRUE(mentions(code, {"filter_rows", "fn_lt", "produce_rows"}));
  EXPECT_EQ(code.find("987"), std::string::npos);
  EXPECT_EQ(code.find("main"), std::string::npos);
}

TEST_P(VulkanRuntime, FeaturesCanBeSwitchedOff) {
  EXPECT_STREQ(info_of(open_context({.disable = "f64, atomic64,subgroups,host_import"})).features,
               "");
}

}  // namespace
}  // namespace test
