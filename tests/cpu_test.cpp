// What only the CPU back end promises.
#include <filesystem>

#include "support/harness.h"

namespace test {
namespace {

TEST(OnlyOnTheCpu, FloatSumsDependOnNeitherThreadsNorInstructionSet) {
  Generator random(1);
  Frame frame = {{.name = "a", .type = VC_FLOAT64}};
  for (int row = 0; row < 20'000; ++row) {
    frame[0].cells.push_back(real_cell(1.0 / static_cast<double>(1 + random.below(1000))));
  }
  const auto sum_on = [&](std::uint32_t threads) {
    return library_run(
        open_context({.device = "cpu", .tuning = "task_rows=512", .threads = threads}), frame,
        {Select{{aggregate(VC_SUM, col("a"))}}})[0];
  };
  const Data first = sum_on(1);
  on_every_target([&] { EXPECT_TRUE(same_data(sum_on(7), first)); });
}

TEST(OnlyOnTheCpu, ItsReportedNameOpensIt) {
  const Context context = open_context({.device = "cpu"});
  EXPECT_STREQ(info_of(open_context({.device = info_of(context).device})).device, "CPU");
}

TEST(OnlyOnTheCpu, CreatingAColumnCopiesTheCallersBuffer) {
  const Context context = open_context({.device = "cpu"});
  std::vector<std::int32_t> values = {1, 2};
  const auto column =
      make<Column>(vc_create_column, context.get(), VC_INT32, 2, values.data(), nullptr);
  values[1] = 7;
  EXPECT_EQ(download(context, column).cells[1].integer, 2);
  EXPECT_EQ(info_of(column).upper_bound.value.i, 2);
}

TEST(OnlyOnTheCpu, FreedMemoryOfManySizesDoesNotPileUp) {
  const Context context = open_context({.device = "cpu"});
  const std::vector<std::uint8_t> bits(60 << 20);
  for (std::size_t bytes = 20 << 20; bytes <= bits.size(); bytes += 4 << 20) {
    make<Column>(vc_create_column, context.get(), VC_BOOL, 8 * bytes, bits.data(), nullptr);
  }
  EXPECT_GE(info_of(context).memory_pooled, bits.size());
  EXPECT_LE(info_of(context).memory_pooled, 256 << 20);
}

#ifdef __linux__
TEST(OnlyOnTheCpu, ThePoolHasTheThreadsAskedFor) {
  const auto running = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
  };
  const auto open_and_use = [](std::uint32_t threads) {
    Context context = open_context({.device = "cpu", .tuning = "task_rows=64", .threads = threads});
    upload(context, Generator(1).column("", VC_INT8, 1000, Spread::Small, 0));
    return context;
  };
  // A sanitizer starts a thread of its own with the first of ours.
  const Context first = open_and_use(2);
  const auto before = running();
  const Context alone = open_and_use(1);
  EXPECT_EQ(running(), before);
  const Context four = open_and_use(4);
  EXPECT_EQ(running(), before + 3);
  EXPECT_TRUE(std::string_view(info_of(four).driver).ends_with(" on 4 threads"));
}
#endif

}  // namespace
}  // namespace test
