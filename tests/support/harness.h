// Runs a query on a back end and on the reference, and compares the two.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "support/generator.h"
#include "support/library.h"
#include "support/reference.h"

namespace test {

// Vulkan's device comes from VC_DEVICE, as it does for users.
struct Backend {
  const char* name;
  VcContextOptions options;

  [[nodiscard]] bool is_cpu() const { return options.device != nullptr; }
  [[nodiscard]] bool has(std::string_view setting) const {
    return options.tuning != nullptr &&
           std::string_view(options.tuning).find(setting) != std::string_view::npos;
  }
  // Whether the library chooses as it would for users.
  [[nodiscard]] bool is_automatic() const {
    return name == std::string_view("stock") || name == std::string_view("auto");
  }
};

// Few rows a thread keep a software driver's compile times down.
inline const std::vector<Backend> kBackends = {
    {"stock", {}},
    {"cramped",
     {.tuning = "page_bytes=2048,batch_rows=32768,shared_bytes=16384,push_bytes=128,"
                "look_back_spins=0,thread_rows=4,many_rows=2048,select_rows=64,compilers=2"}},
    {"bare",
     {.disable = "f64,atomic64,subgroups,host_import",
      .tuning = "narrow=0,wide_rows=1,optimize=0,thread_rows=2,many_rows=16384"}},
    {"cpu", {.device = "cpu"}},
    {"cpu_cramped",
     {.device = "cpu",
      .tuning = "tile_bytes=512,task_rows=512,batch_rows=8192,optimize=0,select_rows=64",
      .threads = 5}},
};
// Each way to group and to join, forced on the same inputs. Hostile settings are spread among them.
inline const std::vector<Backend> kStrategies = {
    {"auto", {}},
    {"array",
     {.disable = "atomic64",
      .tuning = "group_strategy=1,join_strategy=1,many_rows=1024,thread_rows=2,page_bytes=2048,"
                "batch_rows=2048,"
                "shared_bytes=16384,push_bytes=128"}},
    {"hash",
     {.tuning = "group_strategy=2,join_strategy=2,guess_groups=16,wide_rows=1,thread_rows=2"}},
    {"colliding",
     {.disable = "f64,atomic64,subgroups",
      .tuning = "group_strategy=2,join_strategy=2,zero_hash=1,narrow=0,optimize=0,thread_rows=2"}},
    {"sort", {.tuning = "group_strategy=4,thread_rows=2"}},
    {"cpu_auto", {.device = "cpu"}},
    {"cpu_array",
     {.device = "cpu",
      .tuning = "group_strategy=1,join_strategy=1,many_rows=1024,tile_bytes=512,task_rows=64,batch_"
                "rows=2048",
      .threads = 5}},
    {"cpu_hash",
     {.device = "cpu",
      .tuning = "group_strategy=2,join_strategy=2,guess_groups=16,wide_rows=1,task_rows=64",
      .threads = 3}},
    {"cpu_colliding",
     {.device = "cpu",
      .tuning = "group_strategy=2,join_strategy=2,zero_hash=1,optimize=0,task_rows=256",
      .threads = 3}},
    {"cpu_sort",
     {.device = "cpu", .tuning = "group_strategy=4,task_rows=64,batch_rows=2048", .threads = 5}},
};
// One setting of each back end, for tests that are not about results.
inline const std::vector<Backend> kPlainBackends = {
    {"vulkan", {.tuning = "thread_rows=2"}},
    {"cpu", {.device = "cpu", .tuning = "task_rows=256", .threads = 3}},
};

// Runs `test` with each instruction set that the processor has, and goes back to the best.
void on_every_target(const std::function<void()>& test);

::testing::AssertionResult same_data(const Data& actual, const Data& expected);
// Whether `action` is refused with that status and with `cause` in its message.
::testing::AssertionResult is_refused(VcStatus status,
                                      std::string_view cause,
                                      const std::function<void()>& action);

class BackendTest : public ::testing::TestWithParam<Backend> {
 protected:
  // They must give the same columns, or refuse with the same status. On the CPU, with every
  // instruction set. Where no order is promised, both are sorted by their first `sorted_by`
  // columns.
  ::testing::AssertionResult agrees(const Frame& frame,
                                    const Query& query,
                                    std::size_t sorted_by = 0);
  // Selects each of the expressions that is well typed, and checks that the others are refused.
  void expect_agreement(const Frame& frame, const std::vector<Expr>& exprs);

  Context context = open_context(GetParam().options);
  Generator random{1};
};

#define ON_BACKENDS(Suite, backends)                               \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(backends), \
                           [](const auto& each) { return each.param.name; })
#define ON_EVERY_BACKEND(Suite) ON_BACKENDS(Suite, kBackends)

}  // namespace test
