#include "gpu/reduce.h"

#include <algorithm>

#include "gpu/row_kernel.h"
#include "gpu/row_writer.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;

// Enough to fill the largest GPUs a few times over, and few enough to merge in microseconds.
constexpr std::uint64_t kPreferredGroups = 4096;

enum class Merge : std::uint8_t { Sum, FloatSum, Max };

Merge merge_of(Accumulation kind) {
  switch (kind) {
    case Accumulation::CountTrue:
    case Accumulation::SumInteger:
      return Merge::Sum;
    case Accumulation::SumFloat:
      return Merge::FloatSum;
    default:
      return Merge::Max;
  }
}

void write_accumulation(RowWriter& out, const RowShape& shape, std::size_t i, Accumulation kind) {
  const std::uint32_t id = shape.results[i];
  const auto each_valid_row = [&](std::string_view function, const std::string& value) {
    out.line("EACH(if (is_set(live & {}, r)) {}(running{}, {}));", out.valid(id), function, i,
             value);
  };
  switch (kind) {
    case Accumulation::CountTrue:
      return out.line("add_count(running{}, live & {});", i, out.is_true(id));
    case Accumulation::SumInteger:
      return each_valid_row("add_integer", out.row(id));
    case Accumulation::SumFloat:
      return each_valid_row("add_float", out.row(id));
    case Accumulation::Max:
      return each_valid_row(
          "add_max",
          out.row_as(id, shape.instructions[id].form <= Form::U32 ? Form::U32 : Form::U64));
    case Accumulation::First:
    case Accumulation::Last:
      out.line("uint64_t bits{}[ROWS];", i);
      out.line("EACH(bits{}[r] = uint64_t({}));", i, out.row_bits(id));
      return out.line("add_end(running{0}, {1}, bits{0}, {2});", i, kind == Accumulation::Last,
                      out.valid(id));
  }
}

std::string write_kernel(const RowShape& shape, const std::vector<Accumulation>& kinds) {
  std::string running;
  RowWriter accumulate(shape);
  RowWriter finish(shape);
  accumulate.apply_filters();
  accumulate.compute_results();
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    running += fmt::format("State running{} = State(0);\n", i);
    write_accumulation(accumulate, shape, i, kinds[i]);
    finish.line("states[{0}] = {1}(running{0});", i,
                kinds[i] == Accumulation::SumInteger ? "integer_sum_state" : "State");
  }
  return fmt::format("{}\n{}\n{}", running, accumulate.as_function("accumulate_rows"),
                     finish.as_function("finish_states"));
}

class Reduce final : public ReduceSink {
 public:
  Reduce(Stream& stream, const Pipeline& pipeline, std::span<const Accumulator> accumulators)
      : stream_(stream), kernel_(stream, pipeline, inputs_of(accumulators)) {
    for (const Accumulator& accumulator : accumulators) {
      merges_ |= static_cast<std::uint64_t>(merge_of(accumulator.kind)) << (2 * kinds_.size());
      adds_floats_ = adds_floats_ || accumulator.kind == Accumulation::SumFloat;
      kinds_.push_back(accumulator.kind);
    }
  }

  void consume(const Batch& batch) override {
    stream_.pace(batch.end - batch.begin);
    BoundBatch bound = bind(batch, true);
    const ArrayPtr status = kernel_.attach_status(bound, 0, true);
    const std::uint64_t groups = std::max(std::min(bound.groups(), kPreferredGroups),
                                          ceil_div(bound.groups(), bound.most_tiles));
    const ArrayPtr partials = stream_.recorder().allocate(groups * kinds_.size() * sizeof(State));
    add_partials(bound.launch, groups, partials);
    stream_.dispatch(bound.launch, groups);
    merge_into_totals(groups, partials);
    kernel_.expect_answer(bound, batch, status);
    consumed_ += batch.end - batch.begin;
  }

  std::vector<State> finish() override {
    kernel_.read_answers();
    std::vector<State> states(kinds_.size());
    if (totals_) {
      stream_.wait();
      std::memcpy(states.data(), totals_->mapped(0, 0), totals_->bytes);
    }
    return states;
  }

  std::string code(const Batch& batch) override { return stream_.source_of(described(batch)); }
  void prepare(const Batch& batch) override {
    stream_.prepare(described(batch));
    stream_.prepare(merge_launch(0, nullptr));
  }

 private:
  Launch described(const Batch& batch) {
    BoundBatch bound = bind(batch, false);
    kernel_.attach_status(bound, 0, false);
    add_partials(bound.launch, 0, nullptr);
    return std::move(bound.launch);
  }

  BoundBatch bind(const Batch& batch, bool runs) {
    BoundBatch bound = kernel_.bind("reduce/reduce.comp", batch,
                                    {.pack_bytes = 32,
                                     .most_packs = 2,
                                     .extra_cost = static_cast<unsigned>(kinds_.size()),
                                     .adds_floats = adds_floats_},
                                    runs);
    bound.launch.define("STATES", kinds_.size()).define("MERGE_KINDS", merges_);
    bound.launch.argument("position", consumed_);
    bound.launch.add_to_key(kinds_);
    bound.launch.generate([shape = bound.shape, this] { return write_kernel(shape, kinds_); });
    return bound;
  }

  // What both kernels need.
  void add_partials(Launch& launch, std::uint64_t groups, const ArrayPtr& partials) const {
    launch.define("MERGE_SUM", static_cast<std::uint64_t>(Merge::Sum))
        .define("MERGE_FLOAT_SUM", static_cast<std::uint64_t>(Merge::FloatSum))
        .define("MERGE_MAX", static_cast<std::uint64_t>(Merge::Max))
        .define("HAS_FLOAT_SUM", adds_floats_ ? 1 : 0);
    launch.argument("groups", groups);
    launch.writes("partials", partials);
  }

  void merge_into_totals(std::uint64_t groups, const ArrayPtr& partials) {
    if (!totals_) {
      totals_ = stream_.recorder().allocate_on_host(kinds_.size() * sizeof(State));
    }
    stream_.dispatch(merge_launch(groups, partials), kinds_.size());
  }

  Launch merge_launch(std::uint64_t groups, const ArrayPtr& partials) {
    Launch merge("reduce/merge.comp");
    define_floats(merge, adds_floats_ ? stream_.exact_floats() : ExactFloats{});
    add_partials(merge, groups, partials);
    merge.argument("kinds", merges_);
    merge.argument("is_first_batch", consumed_ == 0 ? 1 : 0);
    merge.writes("totals", totals_);
    return merge;
  }

  Stream& stream_;
  RowKernel kernel_;
  std::vector<Accumulation> kinds_;
  std::uint64_t merges_ = 0;  // Two bits for each.
  bool adds_floats_ = false;
  ArrayPtr totals_;
  std::uint64_t consumed_ = 0;
};

}  // namespace

std::unique_ptr<ReduceSink> open_reduce(Stream& stream,
                                        const Pipeline& pipeline,
                                        std::span<const Accumulator> accumulators) {
  return std::make_unique<Reduce>(stream, pipeline, accumulators);
}

}  // namespace vc::gpu
