// The kernels on the caller's buffers, with every instruction set, against the reference.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "support/harness.h"

namespace test {
namespace {

constexpr std::uint8_t kUntouched = 0xA5;
constexpr std::size_t kRows = 700;
const std::vector<std::size_t> kCounts = {0, 1, 7, 63, 64, 65, 129, kRows};

// Elements that start `shift` elements past an alignment, and end with their allocation or with
// bytes that must stay as they are.
class Buffer {
 public:
  Buffer(VcType type, std::size_t count, std::size_t shift, std::size_t spare_bytes)
      : type_(type),
        width_(bits_of(type) / 8),
        count_(count),
        start_(shift * width_),
        bytes_(start_ + (count * width_) + spare_bytes, kUntouched) {}

  static Buffer of(const Data& data, std::size_t count, std::size_t shift) {
    Buffer buffer(data.type, count, shift, 0);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t bits = to_bits(data.cells[i], data.type);
      std::memcpy(buffer.data() + (i * buffer.width_), &bits, buffer.width_);
    }
    return buffer;
  }
  static Buffer for_bits(std::size_t count) { return {VC_UINT64, vc_bitmap_words(count), 1, 64}; }

  std::uint8_t* data() { return bytes_.data() + start_; }
  std::uint64_t* words() { return reinterpret_cast<std::uint64_t*>(data()); }
  bool bit(std::size_t index) { return ((words()[index / 64] >> (index % 64)) & 1) != 0; }

  Data read() {
    const auto is_untouched = [](std::uint8_t byte) { return byte == kUntouched; };
    EXPECT_TRUE(std::all_of(bytes_.data(), data(), is_untouched));
    EXPECT_TRUE(
        std::all_of(data() + (count_ * width_), bytes_.data() + bytes_.size(), is_untouched));
    Data result{.name = "", .type = type_};
    for (std::size_t i = 0; i < count_; ++i) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, data() + (i * width_), width_);
      result.cells.push_back(from_bits(bits, type_));
    }
    return result;
  }

  Data read_bits(std::size_t count) {
    read();
    Data result{.name = "", .type = VC_BOOL};
    for (std::size_t i = 0; i < 64 * count_; ++i) {
      if (i < count) {
        result.cells.push_back(integer_cell(bit(i) ? 1 : 0));
      } else {
        EXPECT_FALSE(bit(i)) << "in the tail";
      }
    }
    return result;
  }

 private:
  VcType type_;
  std::size_t width_;
  std::size_t count_;
  std::size_t start_;
  std::vector<std::uint8_t> bytes_;
};

Data first_rows(Data data, std::size_t count) {
  data.cells.resize(count);
  return data;
}

// Gives the result of `count` elements, with nulls where a guard is clear.
using Call = std::function<Data(VcShape shape, Buffer& left, Buffer& right, std::size_t count)>;

class Vector : public ::testing::TestWithParam<VcType> {
 protected:
  void expect_as_reference(const std::string& function, const Call& run) {
    for (const VcShape shape : {VC_ARRAY_ARRAY, VC_ARRAY_SCALAR, VC_SCALAR_ARRAY}) {
      for (const Spread spread : {Spread::Extreme, Spread::Small}) {
        Frame frame = {random.column("a", type, kRows, Spread::Extreme, 0),
                       random.column("b", type, kRows, spread, 0)};
        for (std::size_t row = 0; row < kRows; row += 5) {
          frame[0].cells[row] = frame[1].cells[row];
        }
        if (shape != VC_ARRAY_ARRAY) {
          std::vector<Cell>& repeated = frame[shape == VC_ARRAY_SCALAR ? 1 : 0].cells;
          repeated.assign(kRows, Cell(repeated[0]));
        }
        SCOPED_TRACE(function + " in shape " + std::to_string(shape));
        expect_on_every_count(frame, function, shape, run);
      }
    }
  }

  void expect_on_every_count(const Frame& frame,
                             const std::string& function,
                             VcShape shape,
                             const Call& run) {
    const Expr expr =
        function == "negate" ? call(function, {col("a")}) : call(function, {col("a"), col("b")});
    const Data expected = reference_run(frame, {Select{{expr}}})[0];
    on_every_target([&] {
      for (const std::size_t count : kCounts) {
        Buffer left = Buffer::of(frame[0], shape == VC_SCALAR_ARRAY ? 1 : count, random.below(9));
        Buffer right = Buffer::of(frame[1], shape == VC_ARRAY_SCALAR ? 1 : count, random.below(9));
        EXPECT_TRUE(same_data(run(shape, left, right, count), first_rows(expected, count)));
      }
    });
  }

  VcType type = GetParam();
  Generator random{1};
};
INSTANTIATE_TEST_SUITE_P(cpu, Vector, ::testing::ValuesIn(kNumericTypes), [](const auto& each) {
  return vc_type_name(each.param);
});

TEST_P(Vector, Comparisons) {
  for (VcComparison op = VC_EQ; op <= VC_GE; ++op) {
    expect_as_reference(
        kComparing[op], [&](VcShape shape, Buffer& a, Buffer& b, std::size_t count) {
          Buffer out = Buffer::for_bits(count);
          check(vc_vector_compare(op, type, shape, a.data(), b.data(), count, out.words()));
          return out.read_bits(count);
        });
  }
}

Data guarded(VcArith op,
             VcType type,
             VcShape shape,
             Buffer& a,
             Buffer& b,
             std::size_t count,
             Buffer& out) {
  Buffer guards = Buffer::for_bits(count);
  check(vc_vector_guarded(op, type, shape, a.data(), b.data(), count, out.data(), guards.words()));
  Data result = out.read();
  const Data valid = guards.read_bits(count);
  for (std::size_t i = 0; i < count; ++i) {
    result.cells[i].valid = valid.cells[i].integer != 0;
    EXPECT_TRUE(result.cells[i].valid || to_bits(result.cells[i], result.type) == 0);
  }
  return result;
}

TEST_P(Vector, ArithmeticIntoAnotherBufferAndInPlace) {
  for (VcArith op = VC_ADD; op <= VC_FLOOR_DIV; ++op) {
    const VcType result = op == VC_DIV && is_integer(type) ? VC_FLOAT64 : type;
    expect_as_reference(
        kArithmetic[op], [&](VcShape shape, Buffer& a, Buffer& b, std::size_t count) {
          Buffer other(result, count, random.below(9), 64);
          Buffer& array = shape == VC_ARRAY_SCALAR ? a : b;
          Buffer& out = result == type && random.chance(0.3) ? array : other;
          if (is_integer(type) && op >= VC_DIV) {
            return guarded(op, type, shape, a, b, count, out);
          }
          check(vc_vector_arith(op, type, shape, a.data(), b.data(), count, out.data()));
          return out.read();
        });
  }
}

TEST_P(Vector, Negate) {
  expect_on_every_count({random.column("a", type, kRows, Spread::Extreme, 0),
                         random.column("b", type, kRows, Spread::Small, 0)},
                        "negate", VC_ARRAY_ARRAY,
                        [&](VcShape, Buffer& a, Buffer&, std::size_t count) {
                          Buffer out(type, count, random.below(9), 64);
                          check(vc_vector_negate(type, a.data(), count, out.data()));
                          return out.read();
                        });
}

// An estimated quotient goes wrong first beside a multiple of the divisor.
TEST_P(Vector, RemaindersBesideMultiples) {
  const int float_digits = type == VC_FLOAT32 ? 24 : 53;
  const int digits = is_float(type) ? float_digits : bits_of(type);
  const auto any_size = [&] {
    const Int128 value = random.below(~std::size_t{0}) >> (64 - digits + random.below(digits));
    return is_unsigned(type) || random.chance(0.5) ? value : -value;
  };
  std::vector<Int128> divisors = {0, 1, -1, 3, lowest(type), highest(type)};
  std::generate_n(std::back_inserter(divisors), 40, any_size);
  const auto cell = [&](Int128 value) {
    return from_bits(to_bits({.integer = value, .real = static_cast<double>(value) / 3}, type),
                     type);
  };
  for (const Int128 divisor : divisors) {
    Frame frame = {{.name = "a", .type = type, .cells = {cell(lowest(type)), cell(highest(type))}},
                   {.name = "b", .type = type, .cells = std::vector(130, cell(divisor))}};
    while (frame[0].cells.size() < 130) {
      const Int128 step = divisor != 0 ? divisor : 1;
      frame[0].cells.push_back(cell((any_size() / step * step) + random.below(3) - 1));
    }
    for (const VcArith op : {VC_REM, VC_MOD, VC_FLOOR_DIV}) {
      const Data expected =
          reference_run(frame, {Select{{call(kArithmetic[op], {col("a"), col("b")})}}})[0];
      Buffer a = Buffer::of(frame[0], 130, 0);
      Buffer b = Buffer::of(frame[1], 130, 0);
      on_every_target([&] {
        for (const VcShape shape : {VC_ARRAY_ARRAY, VC_ARRAY_SCALAR}) {
          Buffer out(type, 130, 0, 0);
          if (is_float(type)) {
            check(vc_vector_arith(op, type, shape, a.data(), b.data(), 130, out.data()));
          }
          EXPECT_TRUE(same_data(
              is_float(type) ? out.read() : guarded(op, type, shape, a, b, 130, out), expected));
        }
      });
    }
  }
}

TEST(VectorOnTheCpu, EveryPairOfBytesDivides) {
  std::vector<std::int8_t> a(1 << 16);
  std::vector<std::int8_t> b(a.size());
  std::vector<std::int8_t> expected(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = static_cast<std::int8_t>(i);
    b[i] = static_cast<std::int8_t>(i >> 8);
    expected[i] = static_cast<std::int8_t>(b[i] != 0 ? a[i] % b[i] : 0);
  }
  on_every_target([&] {
    std::vector<std::int8_t> out(a.size());
    std::vector<std::uint64_t> guards(a.size() / 64);
    check(vc_vector_guarded(VC_REM, VC_INT8, VC_ARRAY_ARRAY, a.data(), b.data(), a.size(),
                            out.data(), guards.data()));
    EXPECT_EQ(out, expected);
    EXPECT_EQ(std::ranges::count(guards, ~0ULL), std::ssize(guards) - 4);
    for (std::size_t i = 0; i < a.size(); i += 256) {
      check(vc_vector_guarded(VC_REM, VC_INT8, VC_ARRAY_SCALAR, &a[i], &b[i], 256, &out[i],
                              guards.data()));
    }
    EXPECT_EQ(out, expected);
  });
}

template <typename Offset>
struct Strings {
  Strings(const std::vector<std::string>& strings, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      bytes.insert(bytes.end(), strings[i].begin(), strings[i].end());
      offsets.push_back(static_cast<Offset>(bytes.size()));
    }
    bytes.shrink_to_fit();
  }
  [[nodiscard]] VcStrings view() const { return {offsets.data(), sizeof(Offset), bytes.data()}; }

  std::vector<char> bytes{'x', 'y', 'z'};  // As in a slice, the first offset is not 0.
  std::vector<Offset> offsets{3};
};

// Few letters and shared beginnings make ties of every length.
std::vector<std::string> similar_strings(Generator& random) {
  std::vector<std::string> strings(kRows);
  for (std::string& string : strings) {
    string.assign(random.pick<std::size_t>({0, 0, 6, 7, 8, 40}), 'a');
    for (std::size_t more = random.below(3); more > 0; --more) {
      string += random.pick<char>({'\0', 'a', '\xff'});
    }
  }
  return strings;
}

Data compare_one_by_one(VcComparison op,
                        VcShape shape,
                        const std::vector<std::string>& a,
                        const std::vector<std::string>& b) {
  Data expected{.name = "", .type = VC_BOOL};
  for (std::size_t i = 0; i < kRows; ++i) {
    const int order =
        a[shape == VC_SCALAR_ARRAY ? 0 : i].compare(b[shape == VC_ARRAY_SCALAR ? 0 : i]);
    const std::array holds = {order == 0, order != 0,  (order < 0),
                              order <= 0, (order > 0), order >= 0};
    expected.cells.push_back(integer_cell(holds.at(op) ? 1 : 0));
  }
  return expected;
}

TEST(VectorOnTheCpu, StringsCompareAsBytes) {
  Generator random(1);
  for (int round = 0; round < 54; ++round) {
    const VcComparison op = round % 6;
    const VcShape shape = round / 6 % 3;
    const std::vector<std::string> a = similar_strings(random);
    const std::vector<std::string> b = similar_strings(random);
    const Data expected = compare_one_by_one(op, shape, a, b);
    for (const std::size_t count : kCounts) {
      const Strings<std::int32_t> left(a, shape == VC_SCALAR_ARRAY ? 1 : count);
      const Strings<std::int64_t> right(b, shape == VC_ARRAY_SCALAR ? 1 : count);
      on_every_target([&] {
        Buffer out = Buffer::for_bits(count);
        check(vc_vector_compare_strings(op, shape, left.view(), right.view(), count, out.words()));
        EXPECT_TRUE(same_data(out.read_bits(count), first_rows(expected, count))) << round;
      });
    }
  }
}

#ifdef __SANITIZE_ADDRESS__
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*,
                                                                  std::size_t),
                                                         void (*)(const volatile void*));

TEST(VectorOnTheCpu, NothingIsAllocated) {
  static thread_local int allocations = 0;
  __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void*, std::size_t) { ++allocations; }, [](const volatile void*) {});
  const Strings<std::int32_t> strings(std::vector<std::string>(100, "a long string"), 100);
  std::array<std::int64_t, 100> x{};
  std::array<std::uint64_t, 2> bits{};
  const int before = allocations;
  check(vc_vector_compare(VC_LT, VC_INT64, 0, x.data(), x.data(), 100, bits.data()));
  check(vc_vector_arith(VC_ADD, VC_INT64, 0, x.data(), x.data(), 100, x.data()));
  check(vc_vector_negate(VC_INT64, x.data(), 100, x.data()));
  check(vc_vector_guarded(VC_REM, VC_INT64, 0, x.data(), x.data(), 100, x.data(), bits.data()));
  check(vc_vector_compare_strings(VC_LT, 0, strings.view(), strings.view(), 100, bits.data()));
  EXPECT_GT(before, 0);
  EXPECT_EQ(allocations, before);
}
#endif

TEST(VectorOnTheCpu, BitmapHelpers) {
  EXPECT_EQ(vc_bitmap_words(0), 0);
  EXPECT_EQ(vc_bitmap_words(64), 1);
  EXPECT_EQ(vc_bitmap_words(65), 2);
  EXPECT_EQ(vc_bitmap_words(SIZE_MAX), (SIZE_MAX / 64) + 1);
  std::array<std::uint64_t, 2> words = {~0ULL, ~0ULL};
  vc_bitmap_clear_tail(nullptr, 0);
  vc_bitmap_clear_tail(words.data(), 64);
  vc_bitmap_clear_tail(words.data(), 67);
  EXPECT_EQ(words, (std::array<std::uint64_t, 2>{~0ULL, 7}));
}

TEST(VectorOnTheCpu, TargetsEndWithThePortableOne) {
  std::string last;
  on_every_target([&] { last = vc_vector_target(); });
  EXPECT_EQ(last, "portable");
  EXPECT_STREQ(vc_vector_target(), vc_vector_target_name(0));
  EXPECT_TRUE(is_refused(VC_ERROR_UNSUPPORTED, "'MMX' is not among",
                         [] { check(vc_vector_set_target("MMX")); }));
}

TEST(VectorOnTheCpu, BadInputIsRefusedAndWritesNothing) {
  const std::array<std::uint64_t, 4> before = {1, 2, 3, 4};
  auto words = before;
  std::uint64_t* x = words.data();
  const auto refused = [](VcStatus actual, VcStatus status, const char* cause) {
    EXPECT_TRUE(is_refused(status, cause, [&] { check(actual); }));
  };
  constexpr VcStatus kInvalid = VC_ERROR_INVALID_ARGUMENT;
  constexpr VcStatus kMismatch = VC_ERROR_TYPE_MISMATCH;
  refused(vc_vector_arith(7, VC_INT64, 0, x, x, 1, x), kInvalid, "VcArith");
  refused(vc_vector_arith(VC_ADD, VC_INT64, 3, x, x, 1, x), kInvalid, "VcShape");
  refused(vc_vector_arith(VC_ADD, VC_BOOL, 0, x, x, 1, x), kMismatch, "not bool");
  refused(vc_vector_arith(VC_REM, VC_INT64, 0, x, x, 1, x), kMismatch, "needs guards");
  refused(vc_vector_arith(VC_ADD, VC_INT64, 0, x, nullptr, 1, x), kInvalid, "`right` is null");
  refused(vc_vector_arith(VC_ADD, VC_INT64, 0, x, x, 2, x + 1), kInvalid, "`out` overlaps `left`");
  refused(vc_vector_arith(VC_ADD, VC_INT64, 0, x, x, SIZE_MAX, x), VC_ERROR_UNSUPPORTED, "2^48");
  refused(vc_vector_negate(VC_INT32, reinterpret_cast<char*>(x) + 1, 1, x + 2), kInvalid,
          "aligned");
  refused(vc_vector_compare(VC_EQ, VC_INT64, 0, x, x, 1, x), kInvalid, "`bitmap` overlaps");
  refused(vc_vector_guarded(VC_DIV, VC_FLOAT64, 0, x, x, 1, x, x + 1), kMismatch, "integers");
  refused(vc_vector_guarded(VC_DIV, VC_INT8, 0, x, x, 2, x, x + 3), kInvalid, "`out` overlaps");
  refused(vc_vector_guarded(VC_REM, VC_INT64, 0, x, x, 1, x, nullptr), kInvalid, "`guards`");
  const std::array offsets = {0, 9, 2};
  const VcStrings strings{offsets.data(), 4, "ab"};
  refused(vc_vector_compare_strings(VC_EQ, 0, strings, strings, 2, x), kInvalid, "not in order");
  refused(vc_vector_compare_strings(VC_EQ, 0, strings, {x, 2, ""}, 2, x), kInvalid, "4 or 8");
  EXPECT_EQ(words, before);
  EXPECT_EQ(vc_vector_guarded(VC_DIV, VC_INT8, 1, nullptr, nullptr, 0, nullptr, nullptr), VC_OK);
}

}  // namespace
}  // namespace test
