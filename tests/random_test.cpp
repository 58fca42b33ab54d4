// Seeded random queries. VC_TEST_SEEDS sets how many are run.
#include "support/harness.h"

namespace test {
namespace {

class Random : public BackendTest {
 protected:
  void run(int default_seeds, double keyed_share, const std::vector<std::size_t>& sizes) {
    const char* chosen = std::getenv("VC_TEST_SEEDS");
    const int seeds = chosen != nullptr ? std::stoi(chosen) : default_seeds;
    for (int seed = 0; seed < seeds; ++seed) {
      Generator each((std::uint64_t{16} * seed) + std::string_view(GetParam().name).size());
      const std::size_t rows = each.pick(sizes);
      Frame frame;
      for (const char* name : {"a", "b", "c"}) {
        frame.push_back(each.column(name, each.pick(frame.empty() ? kNumericTypes : kAllTypes),
                                    rows, static_cast<Spread>(each.below(4)),
                                    each.pick<double>({0, 0, 0.1, 0.6})));
      }
      Query query;
      Frame current = frame;
      for (std::size_t steps = 1 + each.below(4); steps > 0; --steps) {
        query.push_back(each.chance(keyed_share) ? each.keyed_step(current) : each.step(current));
        current = reference_run(current, {query.back()});
      }
      if (each.chance(0.3)) {
        query.emplace_back(
            Select{{aggregate(each.pick<VcAggregate>({VC_MIN, VC_MAX, VC_COUNT, VC_LAST}),
                              each.expression(current, 1))}});
      }
      SCOPED_TRACE(seed);
      EXPECT_TRUE(agrees(frame, query));
    }
  }
};
ON_EVERY_BACKEND(Random);

TEST_P(Random, Queries) {
  run(20, 0, {1, 70, 1000, 1000, 5000, 35'000});
}

// Most of the columns, sorts and tables of these queries are too large for the device.
class RandomStarved : public Random {};
ON_BACKENDS(RandomStarved,
            (std::vector<Backend>{
                {"vulkan", {.memory_limit = 256 << 10, .tuning = "thread_rows=2,compilers=2"}}}));

TEST_P(RandomStarved, Queries) {
  run(4, 0.3, {30'000, 50'000});
}

using RandomKeyed = Random;
ON_BACKENDS(RandomKeyed, kStrategies);

TEST_P(RandomKeyed, Queries) {
  run(GetParam().is_cpu() ? 60 : 4, 0.6, {1, 70, 300});
}

}  // namespace
}  // namespace test
