// Runs a query on a back end and on the reference, and compares the two.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "support/generator.h"
#include "support/library.h"
#include "support/reference.h"

namespace test {

// The device comes from VC_DEVICE, as it does for users.
struct Backend {
  const char* name;
  const char* disable;
  const char* tuning;
};

// Few rows a thread keep a software driver's compile times down.
inline const std::vector<Backend> kBackends = {
    {.name = "stock", .disable = "", .tuning = ""},
    {.name = "cramped",
     .disable = "",
     .tuning = "page_bytes=2048,batch_rows=32768,shared_bytes=16384,push_bytes=128,look_back_spins="
               "0,thread_rows=4"},
    {.name = "bare",
     .disable = "f64,atomic64,subgroups,host_import",
     .tuning = "narrow=0,optimize=0,thread_rows=2"},
};

::testing::AssertionResult same_data(const Data& actual, const Data& expected);
// Whether `action` is refused with that status and with `cause` in its message.
::testing::AssertionResult is_refused(VcStatus status,
                                      std::string_view cause,
                                      const std::function<void()>& action);

class BackendTest : public ::testing::TestWithParam<Backend> {
 protected:
  // They must give the same columns, or refuse with the same status.
  ::testing::AssertionResult agrees(const Frame& frame, const Query& query);
  // Selects each of the expressions that is well typed, and checks that the others are refused.
  void expect_agreement(const Frame& frame, const std::vector<Expr>& exprs);

  Context context = open_context({.disable = GetParam().disable, .tuning = GetParam().tuning});
  Generator random{1};
};

#define ON_EVERY_BACKEND(Suite)                                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(kBackends), \
                           [](const auto& each) { return each.param.name; })

}  // namespace test
