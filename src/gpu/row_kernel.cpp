#include "gpu/row_kernel.h"

#include <algorithm>
#include <bit>

namespace vc::gpu {
namespace {

// Positions in an answer, in 32-bit words. A status block starts with its own copy of the failures.
constexpr std::uint64_t kAnswerRows = 0;  // Two words.
constexpr std::uint64_t kAnswerLoopsCut = 2;
constexpr std::uint64_t kAnswerFailures = 3;

// Costs are rough counts of integer additions. The first limit bounds a kernel's unrolled code. The
// second bounds a thread's whole work: at 13 loop iterations a unit, which float rem can reach, it
// stays under the 65,535 that some drivers allow.
constexpr unsigned kHeavyCost = 16;
constexpr unsigned kBytesACost = 8 * 13;
constexpr unsigned kMostCostATile = 512;
constexpr unsigned kMostCostAThread = 4096;

bool is_float_arithmetic(const Instruction& in) {
  return is_float(in.type) &&
         (in.op == Op::Convert ||
          (in.op == Op::Call && info(in.function).signature != Signature::Choice &&
           in.function != Function::Abs && in.function != Function::Negate &&
           info(in.function).signature != Signature::Internal));
}

bool is_hashed_lookup(const Instruction& in) {
  return in.op == Op::Lookup && in.key_bytes != 0;
}

unsigned float_cost(Type type, const ExactFloats& exact) {
  const bool is_native = type == Type::Float32 ? exact.f32_arithmetic && exact.f32_denormals
                                               : exact.f64_arithmetic && exact.f64_denormals;
  return is_native ? 2 : kHeavyCost;
}

unsigned cost_of(const Instruction& in, const ExactFloats& exact) {
  if (in.op == Op::Bytes) {
    return 9 *
           kHeavyCost;  // Which leaves two rows a thread, so that neighbours read near each other.
  }
  if (is_hashed_lookup(in) || in.op == Op::Search) {
    return 3 * kHeavyCost;
  }
  if (in.op == Op::InSet || (in.op == Op::Call && info(in.function).is_heavy)) {
    return in.function == Function::FloorDivide ? 2 * kHeavyCost : kHeavyCost;
  }
  if (is_float_arithmetic(in)) {
    return float_cost(in.type, exact);
  }
  if (in.op == Op::Constant || (in.form == Form::Mask && in.operand_form == Form::Mask)) {
    return in.op == Op::Fetch ? 2 : 0;
  }
  const Form form = std::max(in.form, in.operand_form);
  return form == Form::I32 || form == Form::U32 ? 1 : 2;
}

// Packs of 16 bytes of the widest column give the widest loads that are still contiguous.
void choose_tiling(BoundBatch& bound,
                   const TilingLimits& limits,
                   const Tuning& tuning,
                   unsigned cost) {
  unsigned widest = std::max(limits.widest_store, 1U);
  for (const Instruction& in : bound.shape.instructions) {
    widest = in.op == Op::Load ? std::max<unsigned>(widest, in.stored_width) : widest;
  }
  unsigned pack = std::min(limits.pack_bytes / widest, 16U);
  unsigned rows = std::min(
      {limits.most_rows, pack * limits.most_packs, static_cast<unsigned>(tuning.thread_rows)});
  while (rows > 2 && rows * cost > kMostCostATile) {
    rows /= 2;
  }
  pack = std::min(pack, rows);
  bound.launch.define("PACK", pack).define("PACKS", rows / pack);
  bound.thread_rows = rows;
  bound.unrollable_tiles =
      std::bit_floor(std::clamp(kMostCostATile / (rows * cost), 1U,
                                std::max(static_cast<unsigned>(tuning.thread_rows) / 4, 1U)));
  bound.most_tiles = std::max(1U, kMostCostAThread / (rows * cost));
}

}  // namespace

BoundBatch RowKernel::bind(const char* shader_file,
                           const Batch& batch,
                           const TilingLimits& limits,
                           bool runs) {
  const std::uint64_t first = batch.begin % 32;
  BoundBatch bound{.launch = Launch(shader_file, limits.threads),
                   .rows = first + batch.end - batch.begin,
                   .threads = limits.threads};
  Launch& launch = bound.launch;
  launch.argument("origin", batch.begin - first);
  launch.argument("bounds", first | (bound.rows << 32));
  const SetProvider sets = [&](std::uint32_t index) {
    if (runs && !sets_.contains(index)) {
      sets_[index] = stream_.recorder().allocate_filled(pipeline_.program.set(index));
    }
    return runs ? sets_[index] : nullptr;
  };
  bound.shape = bind_rows(pipeline_, results_, batch.inputs, sets, stream_.tuning(), launch);

  const bool computes_floats =
      limits.adds_floats || std::ranges::any_of(bound.shape.instructions, is_float_arithmetic);
  const ExactFloats exact = computes_floats ? stream_.exact_floats() : ExactFloats{};
  define_floats(launch, exact);
  unsigned cost =
      1 + limits.extra_cost + (limits.adds_floats ? float_cost(Type::Float64, exact) : 0);
  for (const Instruction& in : bound.shape.instructions) {
    cost += cost_of(in, exact);
  }
  cost += static_cast<unsigned>(bound.shape.most_bytes / kBytesACost);
  choose_tiling(bound, limits, stream_.tuning(), cost);

  const std::uint64_t slots = std::max(limits.most_slots, bound.shape.most_slots);
  launch.define("WIDE_SLOTS", slots >= kMostNarrowCodes || stream_.tuning().wide_rows != 0 ? 1 : 0);

  const bool probes =
      limits.probes || std::ranges::any_of(bound.shape.instructions, is_hashed_lookup);
  const bool has_answer = limits.counts_rows || !bound.shape.checks.empty() ||
                          bound.thread_rows * cost > kMostCostAThread ||
                          (probes && stream_.device().is_software());
  if (has_answer && runs) {
    bound.answer = stream_.recorder().allocate_on_host(4 * (kAnswerFailures + status_words(bound)));
    std::memset(bound.answer->mapped(0, 0), 0, bound.answer->bytes);
  }
  launch.define("HAS_ANSWER", has_answer ? 1 : 0)
      .define("ANSWER_ROWS", kAnswerRows)
      .define("ANSWER_LOOPS_CUT", kAnswerLoopsCut);
  launch.writes("answer", bound.answer);
  return bound;
}

std::uint64_t RowKernel::status_words(const BoundBatch& bound) {
  return bound.shape.checks.size();
}

vulkan::ArrayPtr RowKernel::attach_status(BoundBatch& bound, std::uint64_t sink_words, bool runs) {
  vulkan::ArrayPtr status;
  if (runs && status_words(bound) + sink_words != 0) {
    status = stream_.recorder().allocate_zeroed(4 * (status_words(bound) + sink_words));
  }
  bound.launch.writes("status", status);
  return status;
}

void RowKernel::expect_answer(const BoundBatch& bound,
                              const Batch& batch,
                              const vulkan::ArrayPtr& status) {
  checks_ = bound.shape.checks;
  if (!checks_.empty()) {
    stream_.recorder().copy(status, 0, bound.answer, 4 * kAnswerFailures, 4 * checks_.size());
  }
  if (bound.answer) {
    answers_.push_back({.origin = batch.end - bound.rows, .block = bound.answer});
  }
}

void RowKernel::run(BoundBatch& bound, const Batch& batch, std::uint64_t groups) {
  stream_.pace(batch.end - batch.begin);
  const vulkan::ArrayPtr status = attach_status(bound, 0, true);
  stream_.dispatch(bound.launch, groups);
  expect_answer(bound, batch, status);
}

Launch RowKernel::described(BoundBatch bound) {
  attach_status(bound, 0, false);
  return std::move(bound.launch);
}

std::uint64_t RowKernel::read_answers() {
  if (answers_.empty()) {
    return 0;
  }
  stream_.wait();
  for (const Answer& answer : answers_) {
    const auto word = [&](std::uint64_t index) {
      return load_element<std::uint32_t>(answer.block->mapped(0, 0), index);
    };
    if (word(kAnswerLoopsCut) != 0) {
      fail(ErrorKind::Unsupported,
           "the driver cut a loop short in a very long pipeline; collect part of the query first");
    }
    std::uint32_t lowest = 0;
    for (std::uint32_t check = 1; check < checks_.size(); ++check) {
      lowest = word(kAnswerFailures + check) > word(kAnswerFailures + lowest) ? check : lowest;
    }
    if (!checks_.empty() && word(kAnswerFailures + lowest) != 0) {
      throw CheckFailure(checks_[lowest], answer.origin + ~word(kAnswerFailures + lowest));
    }
  }
  return load_element<std::uint64_t>(answers_.back().block->mapped(0, 0), kAnswerRows / 2);
}

}  // namespace vc::gpu
