// Whatever fails during a query, there is a clear error, nothing leaks, and the inputs are intact.
#include "host_memory.h"
#include "layer.h"
#include "support/harness.h"

namespace test {
namespace {

class Faults : public BackendTest {
 protected:
  static Context open(std::uint64_t memory_limit = 0) {
    return open_context({.device = GetParam().options.device,
                         .memory_limit = memory_limit,
                         .tuning = "thread_rows=2,task_rows=256,pools=0",
                         .threads = 3});
  }

  Frame rows_to_sum(std::size_t rows) {
    return {random.keys("k", Keys::Few, rows, 1'000'003),
            random.column("v", VC_INT32, rows, Spread::Small, 0.1)};
  }

  // From the import of the joined side to the export of the result.
  [[nodiscard]] Frame run(const Context& own, const Table& table) const {
    return download(own,
                    make<Table>(vc_plan_collect, own.get(), build_plan(own, table, query).get()));
  }

  static void expect_same(const Frame& actual, const Frame& expected) {
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(same_data(actual[i], expected[i]));
    }
  }

  // Fails the first call that the countdown counts, then the second, until the query needs no more.
  void fail_each(Countdown& calls, const Context& own, std::string_view cause) const {
    const Table table = upload(own, frame);
    const Frame expected = reference_run(frame, query);
    expect_same(run(own, table), expected);
    const auto held = [&] {
      const VcContextInfo info = info_of(own);
      return std::tuple(info.memory_in_use, info.memory_spilled);
    };
    const auto before = held();
    std::int64_t successes = 0;
    for (bool has_failed = true; has_failed && !HasFailure(); ++successes) {
      SCOPED_TRACE(successes);
      calls.start(successes);
      try {
        expect_same(run(own, table), expected);
      } catch (const Refusal& refusal) {
        EXPECT_EQ(refusal.status, VC_ERROR_OUT_OF_MEMORY) << refusal.what();
        EXPECT_TRUE(std::string_view(refusal.what()).starts_with(cause)) << refusal.what();
      }
      has_failed = calls.stop();
      EXPECT_EQ(held(), before);
    }
    EXPECT_GT(successes, 3);
    expect_same(download(own, table), frame);
  }

  Frame frame = rows_to_sum(600);
  Query query = {Filter{call("gt", {col("v"), integer(-15)})},
                 Join{.right = {random.keys("r", Keys::Distinct, 15, 1'000'003)},
                      .left_keys = {col("k")},
                      .right_keys = {col("r")}},
                 GroupBy{.keys = {col("k")}, .aggregates = {aggregate(VC_SUM, col("v"))}},
                 Sort{{col("k0")}, {VC_DESCENDING}}};
};
ON_BACKENDS(Faults, kPlainBackends);

class DeviceFaults : public Faults {};
ON_BACKENDS(DeviceFaults, std::vector{kPlainBackends[0]});

TEST_P(Faults, HostAllocations) {
  fail_each(host_allocations(), open(), "out of host memory");
}

TEST_P(DeviceFaults, DeviceAllocations) {
  fail_each(imitation().allocations, open(), "out of device memory while allocating");
  frame = rows_to_sum(5000);
  query = {Sort{{col("k")}, {VC_ASCENDING}}};
  fail_each(imitation().allocations, open(64 << 10), "out of device memory while allocating");
  EXPECT_EQ(imitation().live_buffers, 0);
}

TEST_P(DeviceFaults, Submissions) {
  fail_each(imitation().submissions, open(), "out of device memory while submitting");
  EXPECT_EQ(imitation().live_buffers, 0);
}

TEST_P(DeviceFaults, ALostDevice) {
  imitation().failure = VK_ERROR_DEVICE_LOST;
  for (Countdown* calls : {&imitation().submissions, &imitation().waits}) {
    for (const std::int64_t successes : {0, 1, 3}) {
      const Context own = open();
      const Table table = upload(own, frame);
      const auto is_lost = [&] {
        return is_refused(VC_ERROR_DEVICE_LOST, "create a new context",
                          [&] { std::ignore = run(own, table); });
      };
      calls->start(successes);
      EXPECT_TRUE(is_lost());
      EXPECT_TRUE(calls->stop());
      EXPECT_TRUE(is_lost());
    }
  }
  EXPECT_EQ(imitation().live_buffers, 0);
  EXPECT_TRUE(agrees(frame, query));
}

TEST_P(DeviceFaults, ADevicesBudget) {
  imitation().budget = 256 << 10;
  const Context own = open();
  frame = rows_to_sum(100'000);
  const Table table = upload(own, frame);
  expect_same(run(own, table), reference_run(frame, query));
  EXPECT_EQ(info_of(own).memory_limit, 256 << 10);
  EXPECT_GT(info_of(own).memory_spilled, 256 << 10);
}

// Every query has its own literal and name, and every hundredth needs a kernel that is not at hand.
TEST_P(Faults, HostMemoryStaysFlat) {
  const Context own =
      open_context({.device = GetParam().options.device, .tuning = "thread_rows=2,most_kernels=4"});
  const Table table = upload(own, rows_to_sum(10));
  const auto use_after = [&](int first, int end) {
    for (int number = first; number < end; ++number) {
      const Expr value = call(kArithmetic[number / 100 % 5], {col("v"), integer(number + 1)});
      query = {WithColumn{.name = std::to_string(number), .expr = value}};
      make<Table>(vc_plan_collect, own.get(), build_plan(own, table, query).get());
    }
    return std::pair(live_host_allocations(), info_of(own).memory_pooled);
  };
  const auto [allocations, pooled] = use_after(0, 1000);
  const auto [later_allocations, later_pooled] = use_after(1000, 10'000);
  EXPECT_LT(later_allocations, allocations + 1000);
  EXPECT_EQ(later_pooled, pooled);
}

}  // namespace
}  // namespace test
