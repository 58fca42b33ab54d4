// Each task has its own states, and they are merged in order. So a float sum has the same bits
// however many threads there are.
#include "cpu/reduce.h"

#include <bit>

#include "cpu/tile_runner.h"

namespace vc::cpu {
namespace {

// `later` is the state of rows that come after those of `state`.
void merge(Accumulation kind, State& state, const State& later) {
  switch (kind) {
    case Accumulation::CountTrue:
    case Accumulation::SumInteger:
      state = State::of_total(state.total() + later.total());
      break;
    case Accumulation::SumFloat:
      state.low = std::bit_cast<std::uint64_t>(std::bit_cast<double>(state.low) +
                                               std::bit_cast<double>(later.low));
      break;
    case Accumulation::Max:
      state.low = std::max(state.low, later.low);
      break;
    case Accumulation::First:
      state = state.high != 0 ? state : later;
      break;
    case Accumulation::Last:
      state = later.high != 0 ? later : state;
      break;
  }
}

// The state of the tile's first or last live row.
State end_row(const TileRunner& runner, const ValueSlots& input, unsigned width, bool is_last) {
  for (std::size_t i = 0; i < runner.blocks(); ++i) {
    const std::size_t block = is_last ? runner.blocks() - 1 - i : i;
    if (const std::uint64_t live = runner.live().word(block); live != 0) {
      const std::size_t lane = is_last ? 63 - std::countl_zero(live) : std::countr_zero(live);
      const Blocks values = runner[input.values];
      return {.low = width == 0 ? (values.word(block) >> lane) & 1
                                : load_bits(values.at(block) + (lane * width), width),
              .high = get_bit(runner[input.validity].at(block), lane) ? 1U : 2U};
    }
  }
  return {};
}

class Reduce final : public ReduceSink {
 public:
  Reduce(Runtime& runtime, const Pipeline& pipeline, std::span<const Accumulator> accumulators)
      : runtime_(runtime),
        program_(pipeline, inputs_of(accumulators)),
        states_(accumulators.size()) {
    for (const auto& [kind, input] : accumulators) {
      steps_.push_back({kind, reduction_kernel(kind, pipeline.program[input].type)});
    }
  }

  void consume(const Batch& batch) override {
    const Rows all{.begin = batch.begin, .end = batch.end};
    const std::uint64_t task_rows = runtime_.tuning.task_rows;
    std::vector<State> partial(all.pieces(task_rows) * steps_.size());
    Failures failures;
    runtime_.threads.run(all.pieces(task_rows), [&](Tasks& tasks, unsigned) {
      TileRunner runner(runtime_, program_, batch.inputs, failures,
                        {.most_rows = all.size(), .packs = false});
      std::vector<std::uint8_t> mask(ceil_div(std::min(task_rows, all.size()), kBlock) *
                                     block_bytes(0));
      while (const std::optional<std::uint64_t> task = tasks.next()) {
        const Rows rows = all.piece(*task, task_rows);
        // Apart from the other threads' states, which would share its cache lines.
        std::array<State, 2 * kMaxPipelineOutputs> states;
        runner.for_each_tile(rows, [&](std::size_t) { accumulate(runner, mask.data(), states); });
        std::copy_n(states.begin(), steps_.size(), &partial[*task * steps_.size()]);
      }
    });
    failures.throw_first();
    for (std::size_t first = 0; first < partial.size(); first += steps_.size()) {
      for (std::size_t i = 0; i < steps_.size(); ++i) {
        merge(steps_[i].kind, states_[i], partial[first + i]);
      }
    }
  }

  std::vector<State> finish() override { return std::move(states_); }
  std::string code(const Batch& /*batch*/) override { return program_.to_string(); }

 private:
  struct Step {
    Accumulation kind;
    Reduction kernel;  // Null for First and Last.
  };

  void accumulate(const TileRunner& runner, std::uint8_t* scratch, std::span<State> states) const {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const auto [kind, kernel] = steps_[i];
      const ValueSlots& input = program_.results[i];
      if (kernel == nullptr) {
        merge(
            kind, states[i],
            end_row(runner, input, program_.slots[input.values].width, kind == Accumulation::Last));
        continue;
      }
      Blocks mask = runner.live();
      if (input.validity != kAllSet) {
        choose_bits_(std::array{mask, runner[input.validity], runner[kNoneSet]}.data(),
                     runner.blocks(), scratch);
        mask.data = scratch;
      }
      merge(kind, states[i], kernel(runner[input.values], mask, runner.blocks()));
    }
  }

  Runtime& runtime_;
  TileProgram program_;
  Kernel choose_bits_ = choice_kernel(0);
  std::vector<Step> steps_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<ReduceSink> open_reduce(Runtime& runtime,
                                        const Pipeline& pipeline,
                                        std::span<const Accumulator> accumulators) {
  return std::make_unique<Reduce>(runtime, pipeline, accumulators);
}

}  // namespace vc::cpu
