// Strings, decimals and times through the C ABI. The Python tests cover their operations.
#include <algorithm>
#include <array>
#include <string>

#include "support/harness.h"

namespace test {
namespace {

class Types : public BackendTest {
 protected:
  static VcType named(const char* name) {
    VcType type = VC_NULL;
    check(vc_type_named(name, &type));
    return type;
  }

  VcScalar reduce(const Column& column, VcAggregate aggregate) {
    VcScalar result;
    check(vc_reduce(context.get(), column.get(), aggregate, &result));
    return result;
  }

  Column call_on(const char* function,
                 const Column& column,
                 std::initializer_list<VcScalar> literals) {
    std::vector operands = {vc_column_operand(column.get())};
    std::ranges::transform(literals, std::back_inserter(operands), vc_scalar_operand);
    return make<Column>(vc_call, context.get(), function, operands.data(), operands.size());
  }

  Column fruit() {
    constexpr std::array<std::int64_t, 5> kOffsets = {0, 4, 4, 7, 12};
    constexpr std::uint8_t kValidity = 0b1101;
    return make<Column>(vc_create_strings, context.get(), VC_STRING, 4, kOffsets.data(),
                        "pearfigmango", &kValidity);
  }
};
ON_BACKENDS(Types, kPlainBackends);

TEST_P(Types, StringsGoInAndComeOut) {
  const Column ends =
      call_on("slice", make<Column>(vc_sort, context.get(), fruit().get(), VC_ASCENDING),
              {vc_int(-3), vc_null()});
  std::array<std::int64_t, 5> offsets{};
  char* bytes = nullptr;
  std::uint8_t validity = 0;
  check(vc_read_strings(context.get(), ends.get(), 4, offsets.data(), &bytes, &validity));
  EXPECT_STREQ(bytes, "figngoear");
  vc_free_string(bytes);
  EXPECT_EQ(offsets, (std::array<std::int64_t, 5>{0, 3, 6, 9, 9}));
  EXPECT_EQ(validity, 0b0111);

  const VcScalar most = reduce(fruit(), VC_MAX);
  EXPECT_EQ(most.type, VC_STRING);
  EXPECT_EQ(std::string(most.value.s.data, most.value.s.size), "pear");
  EXPECT_EQ(reduce(call_on("matches", fruit(), {vc_string("g.?$", 4)}), VC_SUM).value.i, 2);
}

TEST_P(Types, DecimalsAre128BitsWide) {
  const std::array<VcWide, 2> values = {
      {{.low = ~std::uint64_t{0}, .high = 0}, {.low = ~std::uint64_t{2}, .high = -1}}};
  const VcType type = named("decimal(30, 2)");
  const auto column =
      make<Column>(vc_create_column, context.get(), type, 2, values.data(), nullptr);
  const Column sums = call_on("add", column, {vc_units(type, 2)});
  EXPECT_STREQ(vc_type_name(info_of(sums).type), "decimal(31, 2)");
  std::array<VcWide, 2> read{};
  check(vc_read_column(context.get(), sums.get(), 2, read.data(), nullptr));
  EXPECT_EQ(std::tie(read[0].low, read[0].high), std::tuple(1U, 1));
  EXPECT_EQ(std::tie(read[1].low, read[1].high), std::tuple(~std::uint64_t{0}, -1));
  const VcWide total = reduce(column, VC_SUM).value.d;
  EXPECT_EQ(std::tie(total.low, total.high), std::tuple(~std::uint64_t{3}, 0));
}

TEST_P(Types, TimesKeepTheirUnitAndZone) {
  const VcType type = named("timestamp[ms, tz=Asia/Tokyo]");
  EXPECT_EQ(named(vc_type_name(type)), type);
  const std::int64_t just_before_1970 = -1;
  const auto time =
      make<Column>(vc_create_column, context.get(), type, 1, &just_before_1970, nullptr);
  EXPECT_EQ(reduce(call_on("hour", time, {}), VC_MAX).value.i, 8);
  const VcScalar midnight = reduce(call_on("truncate", time, {vc_string("1d", 2)}), VC_MIN);
  EXPECT_EQ(midnight.type, type);
  EXPECT_EQ(midnight.value.i, -9 * 3'600'000);
}

TEST_P(Types, MisuseIsRefused) {
  const auto misuse = [](VcStatus status, std::string_view cause,
                         const std::function<VcStatus()>& action) {
    EXPECT_TRUE(is_refused(status, cause, [&] { check(action()); }));
  };
  const Column strings = fruit();
  const std::array<std::int64_t, 3> backwards = {0, 2, 1};
  VcColumn* out = nullptr;
  VcType type = VC_NULL;
  misuse(VC_ERROR_UNSUPPORTED, "no decimal(39, 0)",
         [&] { return vc_type_named("decimal(39, 0)", &type); });
  misuse(VC_ERROR_UNSUPPORTED, "'duration[h]'",
         [&] { return vc_type_named("duration[h]", &type); });
  misuse(VC_ERROR_TYPE_MISMATCH, "vc_create_strings",
         [&] { return vc_create_column(context.get(), VC_STRING, 0, nullptr, nullptr, &out); });
  misuse(VC_ERROR_TYPE_MISMATCH, "vc_read_strings",
         [&] { return vc_read_column(context.get(), strings.get(), 4, nullptr, nullptr); });
  misuse(VC_ERROR_TYPE_MISMATCH, "not string",
         [&] { return vc_gather(context.get(), strings.get(), strings.get(), &out); });
  misuse(VC_ERROR_INVALID_ARROW, "offsets of row 0", [&] {
    return vc_create_strings(context.get(), VC_BINARY, 2, backwards.data(), "ab", nullptr, &out);
  });
  misuse(VC_ERROR_INVALID_ARGUMENT, "is null", [&] {
    return vc_fill_null(context.get(), strings.get(), vc_scalar_operand(vc_string(nullptr, 1)),
                        &out);
  });
  misuse(VC_ERROR_OVERFLOW, "does not fit", [&] {
    return vc_fill_null(context.get(), strings.get(),
                        vc_scalar_operand(vc_units(named("decimal(2, 0)"), 100)), &out);
  });
}

}  // namespace
}  // namespace test
