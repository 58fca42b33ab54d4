// Bad input gives an error that names the cause, and leaves the inputs and the context usable.
#include <array>
#include <cerrno>
#include <utility>

#include "support/harness.h"

namespace test {
namespace {

class BadInput : public BackendTest {
 protected:
  // Checks the status and message of the call that has just returned.
  static ::testing::AssertionResult failed(VcStatus actual,
                                           VcStatus expected,
                                           std::string_view cause) {
    return is_refused(expected, cause, [&] { check(actual); });
  }

  void TearDown() override {
    EXPECT_EQ(out, nullptr);
    VcScalar sum{};
    EXPECT_EQ(vc_reduce(ctx, numbers.get(), VC_SUM, &sum), VC_OK);
    EXPECT_EQ(sum.value.i, 300);
  }

  VcContext* ctx = context.get();
  Data data{.name = "n", .type = VC_INT32, .cells = {integer_cell(100), integer_cell(200)}};
  Column numbers = upload(context, data);
  VcOperand operand = vc_column_operand(numbers.get());
  VcColumn* out = nullptr;
};
ON_BACKENDS(BadInput, kPlainBackends);

constexpr VcStatus kInvalid = VC_ERROR_INVALID_ARGUMENT;

TEST_P(BadInput, Handles) {
  EXPECT_TRUE(failed(vc_not(nullptr, numbers.get(), &out), kInvalid, "`context` is null"));
  EXPECT_TRUE(failed(vc_not(ctx, nullptr, &out), kInvalid, "`column` is null"));
  EXPECT_TRUE(failed(vc_arith(ctx, VC_ADD, operand, vc_column_operand(nullptr), &out), kInvalid,
                     "`right` is null"));
  EXPECT_TRUE(failed(vc_is_null(ctx, numbers.get(), nullptr), kInvalid, "`out` is null"));
  EXPECT_TRUE(
      failed(vc_not(ctx, reinterpret_cast<VcColumn*>(ctx), &out), kInvalid, "is a context handle"));
  EXPECT_TRUE(
      failed(vc_not(ctx, reinterpret_cast<VcColumn*>(&data), &out), kInvalid, "not a live column"));

  const Context other = open_context(GetParam().options);
  const Column foreign = upload(other, data);
  const Plan plan = build_plan(context, upload(context, Frame{data}), {});
  VcPlan* longer = nullptr;
  VcTable* table = nullptr;
  EXPECT_TRUE(
      failed(vc_gather(ctx, numbers.get(), foreign.get(), &out), kInvalid, "another context"));
  EXPECT_TRUE(
      failed(vc_plan_gather(plan.get(), foreign.get(), &longer), kInvalid, "another context"));
  EXPECT_TRUE(
      failed(vc_plan_collect(other.get(), plan.get(), &table), kInvalid, "another context"));

  VcColumn* released = upload(context, data).get();
  EXPECT_TRUE(failed(vc_not(ctx, released, &out), kInvalid, "released"));
  vc_release_column(released);
  vc_release_column(nullptr);
}

TEST_P(BadInput, TypesLengthsAndNames) {
  const Column longer = upload(context, Generator(1).column("", VC_BOOL, 3, Spread::Small, 0));
  EXPECT_TRUE(failed(vc_filter(ctx, numbers.get(), longer.get(), &out), VC_ERROR_LENGTH_MISMATCH,
                     "'column' has 2 rows and 'mask' has 3"));
  EXPECT_TRUE(failed(vc_filter(ctx, numbers.get(), numbers.get(), &out), VC_ERROR_TYPE_MISMATCH,
                     "needs booleans"));
  EXPECT_TRUE(failed(vc_gather(ctx, numbers.get(), longer.get(), &out), VC_ERROR_TYPE_MISMATCH,
                     "integer indices"));
  EXPECT_TRUE(failed(vc_arith(ctx, VC_ADD, operand, vc_scalar_operand(vc_date(1)), &out),
                     VC_ERROR_TYPE_MISMATCH, "int32 and date32"));
  EXPECT_TRUE(failed(vc_cast(ctx, numbers.get(), VC_INT8, true, &out), VC_ERROR_OVERFLOW, "200"));
  EXPECT_TRUE(failed(vc_gather(ctx, numbers.get(), numbers.get(), &out),
                     VC_ERROR_INDEX_OUT_OF_RANGE, "index 100"));
  EXPECT_TRUE(failed(vc_read_column(ctx, numbers.get(), 1, &data, nullptr),
                     VC_ERROR_LENGTH_MISMATCH, "buffers hold 1"));
  EXPECT_TRUE(is_refused(VC_ERROR_UNKNOWN_COLUMN, "unknown column 'm'; the columns are 'n'",
                         [&] { library_run(context, {data}, {Filter{col("m")}}); }));
  EXPECT_TRUE(is_refused(kInvalid, "two columns are named 'n'",
                         [&] { upload(context, Frame{data, data}); }));
  EXPECT_TRUE(
      is_refused(kInvalid, "at least one key", [&] { library_run(context, {data}, {Sort{}}); }));
}

TEST_P(BadInput, Arguments) {
  const VcOperand one = vc_scalar_operand(vc_int(1));
  const VcOperand too_large =
      vc_scalar_operand({.type = VC_INT8, .is_valid = true, .value = {.i = 200}});
  VcScalar scalar{};
  EXPECT_TRUE(failed(vc_arith(ctx, 7, operand, one, &out), kInvalid, "7 is not a valid VcArith"));
  EXPECT_TRUE(failed(vc_arith(ctx, VC_ADD, one, one, &out), kInvalid, "needs a column"));
  EXPECT_TRUE(failed(vc_arith(ctx, VC_ADD, operand, too_large, &out), VC_ERROR_OVERFLOW, "200"));
  EXPECT_TRUE(failed(vc_cast(ctx, numbers.get(), -1, true, &out), kInvalid, "VcType"));
  EXPECT_TRUE(failed(vc_sort(ctx, numbers.get(), 4, &out), kInvalid, "VcOrder"));
  EXPECT_TRUE(failed(vc_reduce(ctx, numbers.get(), 16, &scalar), kInvalid, "VcAggregate"));
  EXPECT_TRUE(
      failed(vc_round(ctx, numbers.get(), -1, VC_HALF_TO_EVEN, &out), kInvalid, "decimals"));
  EXPECT_TRUE(failed(vc_call(ctx, "order_key", &operand, 1, &out), kInvalid, "unknown function"));
  EXPECT_TRUE(failed(vc_call(ctx, "add", &operand, 1, &out), kInvalid, "takes 2 arguments"));
  EXPECT_TRUE(failed(vc_create_column(ctx, VC_INT8, 1, nullptr, nullptr, &out), kInvalid,
                     "`values` is null"));
  EXPECT_TRUE(failed(vc_create_column(ctx, VC_INT64, ~0ULL, &data, nullptr, &out),
                     VC_ERROR_UNSUPPORTED, "2^48"));
}

TEST_P(BadInput, ContextOptions) {
  EXPECT_TRUE(is_refused(VC_ERROR_NO_DEVICE,
                         GetParam().is_cpu() ? "" : "no usable device matches 'abacus'",
                         [] { open_context({.device = "abacus"}); }));
  EXPECT_TRUE(
      is_refused(kInvalid, "unknown feature 'f16'", [] { open_context({.disable = "f16"}); }));
  EXPECT_TRUE(
      is_refused(kInvalid, "power of two", [] { open_context({.tuning = "page_bytes=1000"}); }));
  const VcContextOptions unsized{};
  VcContext* created = nullptr;
  EXPECT_TRUE(failed(vc_create_context(&unsized, &created), kInvalid, "options->size"));
}

TEST_P(BadInput, NestingPastTheLimits) {
  const auto nest = [](int levels, std::size_t arity) {
    auto expr = make<ExprHandle>(vc_expr_column, "n");
    for (int level = 0; level < levels; ++level) {
      const std::array<const VcExpr*, 2> arguments = {expr.get(), expr.get()};
      expr = make<ExprHandle>(vc_expr_call, arity == 1 ? "abs" : "add", arguments.data(), arity);
    }
  };
  nest(999, 1);
  EXPECT_TRUE(is_refused(VC_ERROR_UNSUPPORTED, "1000 deep", [&] { nest(1000, 1); }));
  EXPECT_TRUE(is_refused(VC_ERROR_UNSUPPORTED, "100000 nodes", [&] { nest(60, 2); }));
  const Step step = Slice{.offset = 0, .length = 9};
  EXPECT_EQ(library_run(context, {data}, Query(999, step))[0].cells.size(), 2);
  EXPECT_TRUE(is_refused(VC_ERROR_UNSUPPORTED, "1000 steps",
                         [&] { library_run(context, {data}, Query(1000, step)); }));
}

// A valid array of two int32, which each case then damages.
struct Producer {
  std::array<std::int32_t, 2> values = {100, 200};
  std::array<const void*, 2> buffers = {nullptr, values.data()};
  int releases = 0;
  ArrowSchema schema{.format = "i", .name = "n", .release = [](ArrowSchema* self) {
                       self->release = nullptr;
                     }};
  ArrowArray array{.length = 2,
                   .n_buffers = 2,
                   .buffers = buffers.data(),
                   .release =
                       [](ArrowArray* self) {
                         ++*static_cast<int*>(self->private_data);
                         self->release = nullptr;
                       },
                   .private_data = &releases};
};

TEST_P(BadInput, MalformedArrowArrays) {
  const std::vector<std::pair<const char*, void (*)(Producer&)>> cases = {
      {"length -1", [](Producer& p) { p.array.length = -1; }},
      {"offset -1", [](Producer& p) { p.array.offset = -1; }},
      {"null count 3", [](Producer& p) { p.array.null_count = 3; }},
      {"no validity buffer", [](Producer& p) { p.array.null_count = 1; }},
      {"3 buffers", [](Producer& p) { p.array.n_buffers = 3; }},
      {"list of buffers is null", [](Producer& p) { p.array.buffers = nullptr; }},
      {"data buffer is null", [](Producer& p) { p.buffers[1] = nullptr; }},
      {"1 children", [](Producer& p) { p.array.n_children = 1; }},
      {"has a dictionary", [](Producer& p) { p.array.dictionary = &p.array; }},
      {"released", [](Producer& p) { p.array.release = nullptr; }},
      {"released", [](Producer& p) { p.schema.release = nullptr; }},
      {"no format", [](Producer& p) { p.schema.format = nullptr; }},
      {"negative size", [](Producer& p) { p.schema.metadata = "\xff\xff\xff\xff"; }},
  };
  for (const auto& [cause, damage] : cases) {
    Producer producer;
    damage(producer);
    EXPECT_TRUE(failed(vc_import_arrow(ctx, &producer.schema, &producer.array, &out),
                       VC_ERROR_INVALID_ARROW, cause));
    EXPECT_EQ(producer.releases, 0);
  }
  Producer whole;
  whole.array.null_count = -1;
  EXPECT_TRUE(same_data(
      download(context, make<Column>(vc_import_arrow, ctx, &whole.schema, &whole.array)), data));
  EXPECT_EQ(whole.releases, 1);
  EXPECT_EQ(whole.array.release, nullptr);
}

TEST_P(BadInput, ArrowBatchLongerThanItsChild) {
  Producer child;
  Producer batch;
  ArrowSchema* child_schema = &child.schema;
  ArrowArray* child_array = &child.array;
  batch.schema.format = "+s";
  batch.schema.n_children = batch.array.n_children = batch.array.n_buffers = batch.array.offset = 1;
  batch.schema.children = &child_schema;
  batch.array.children = &child_array;
  VcTable* table = nullptr;
  EXPECT_TRUE(failed(vc_import_arrow_batch(ctx, &batch.schema, &batch.array, &table),
                     VC_ERROR_INVALID_ARROW, "its batch needs 3"));
  EXPECT_TRUE(failed(vc_import_arrow(ctx, &batch.schema, &batch.array, &out), VC_ERROR_UNSUPPORTED,
                     "struct"));
}

TEST_P(BadInput, ArrowStreamThatFails) {
  Producer producer;
  ArrowArrayStream stream{.get_schema =
                              [](ArrowArrayStream* self, ArrowSchema* schema) {
                                *schema = static_cast<Producer*>(self->private_data)->schema;
                                return 0;
                              },
                          .get_next =
                              [](ArrowArrayStream* self, ArrowArray* array) {
                                *array = std::exchange(
                                    static_cast<Producer*>(self->private_data)->array, {});
                                return array->release != nullptr ? 0 : EIO;
                              },
                          .get_last_error = [](ArrowArrayStream*) { return "the disk is gone"; },
                          .release = [](ArrowArrayStream* self) { self->release = nullptr; },
                          .private_data = &producer};
  VcTable* table = nullptr;
  EXPECT_TRUE(failed(vc_import_arrow_stream(ctx, &stream, &table), VC_ERROR_INVALID_ARROW,
                     "the disk is gone"));
  EXPECT_EQ(producer.releases, 1);
  EXPECT_NE(stream.release, nullptr);
}

}  // namespace
}  // namespace test
