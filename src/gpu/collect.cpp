#include "gpu/collect.h"

#include <algorithm>
#include <bit>

#include "gpu/device_column.h"
#include "gpu/placement.h"
#include "gpu/row_kernel.h"
#include "gpu/row_writer.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;

// A thread remembers the survivors of a span in one 64-bit word.
constexpr std::uint64_t kLongestSpan = std::uint64_t{64} * vulkan::kWorkgroupSize;
constexpr std::uint64_t kShortestSpan = kLongestSpan / 8;
// What a compacting kernel needs besides the staged tile.
constexpr std::uint64_t kOtherSharedBytes = 4096;

struct OutputShape {
  std::uint32_t slot;  // Its values, then its validity and its base if it has them.
  std::uint32_t width;
};

std::string write_kernel(const RowShape& shape,
                         const std::vector<OutputShape>& outputs,
                         bool compacts) {
  RowWriter produce(shape);
  produce.compute_results();
  produce.line("begin_output();");
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::uint32_t id = shape.results[i];
    const Instruction& value = shape.instructions[id];
    const auto [slot, width] = outputs[i];
    if (width == 0) {
      produce.line("put_bits(ARG_{}, v{});", slot, id);
    } else {
      const std::string_view word = width == 8 ? "uint64_t" : "uint";
      const std::string base = width < byte_width(value.type)
                                   ? fmt::format(" - uint(ARG_{})", slot + (value.nullable ? 2 : 1))
                                   : "";
      produce.line("{} out{}[ROWS];", word, i);
      produce.line("EACH(out{}[r] = {}({}){});", i, word, produce.row_bits(id), base);
      produce.line("put_rows(ARG_{}, {}, out{});", slot, width, i);
    }
    if (value.nullable) {
      produce.line("put_bits(ARG_{}, {});", slot + 1, produce.valid(id));
    }
  }
  RowWriter filter(shape);
  filter.apply_filters();
  return (compacts ? filter.as_function("filter_rows") + "\n" : "") +
         produce.as_function("produce_rows");
}

class Collect final : public CollectSink {
 public:
  Collect(Stream& stream,
          const Pipeline& pipeline,
          std::span<const ValueId> outputs,
          std::uint64_t capacity)
      : stream_(stream),
        kernel_(stream, pipeline, {outputs.begin(), outputs.end()}),
        capacity_(capacity),
        is_filtered_(!pipeline.filters.empty()) {
    for (const ValueId id : outputs) {
      const Value& value = pipeline.program[id];
      columns_.push_back({.type = value.type, .statistics = value.statistics()});
      storages_.push_back(storage_of(columns_.back(), stream.tuning()));
      widest_ = std::max(widest_, storages_.back().encoding.width);
    }
  }

  void consume(const Batch& batch) override {
    if (consumed_ == 0) {
      allocate_outputs(needs_compaction(batch) || batch.end - batch.begin < capacity_);
    }
    const bool compacts = needs_compaction(batch);
    stream_.pace(batch.end - batch.begin);
    ArrayPtr status;
    const BoundBatch bound = bind(batch, compacts, &status);
    stream_.dispatch(bound.launch, compacts ? spans_of(bound) : bound.groups());
    kernel_.expect_answer(bound, batch, status);
    previous_answer_ = bound.answer;
    consumed_ += batch.end - batch.begin;
  }

  std::vector<Column> finish() override {
    if (consumed_ == 0) {
      allocate_outputs(false);
    }
    const std::uint64_t kept = kernel_.read_answers();
    const std::uint64_t rows = is_filtered_ ? kept : consumed_;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i] = with_first_rows(stream_, columns_[i], std::move(storages_[i]), rows);
    }
    return std::move(columns_);
  }

  std::string code(const Batch& batch) override { return stream_.source_of(described(batch)); }
  void prepare(const Batch& batch) override { stream_.prepare(described(batch)); }

 private:
  Launch described(const Batch& batch) {
    return bind(batch, needs_compaction(batch), nullptr).launch;
  }

  // Rows that start within a word, or go to such a place, move just as a filter's do.
  [[nodiscard]] bool needs_compaction(const Batch& batch) const {
    return is_filtered_ || batch.begin % 32 != 0 || consumed_ % 32 != 0;
  }

  // A workgroup takes its span's tiles in turn, so few rows need short spans to fill a device.
  [[nodiscard]] std::uint64_t span_rows(const BoundBatch& bound) const {
    return std::clamp(std::bit_floor(bound.rows * 2 * kShortestSpan / stream_.tuning().many_rows),
                      kShortestSpan, kLongestSpan);
  }

  [[nodiscard]] std::uint64_t spans_of(const BoundBatch& bound) const {
    return ceil_div(bound.rows, span_rows(bound));
  }

  void allocate_outputs(bool may_compact) {
    stream_.reclaim();
    vulkan::Recorder& recorder = stream_.recorder();
    const auto allocate = [&](unsigned width) {
      const std::uint64_t bytes = buffer_bytes(width, capacity_);
      return width == 0 && may_compact ? recorder.allocate_zeroed(bytes) : recorder.allocate(bytes);
    };
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      storages_[i].values = allocate(storages_[i].encoding.width);
      if (columns_[i].statistics.may_have_nulls) {
        storages_[i].validity = allocate(0);
      }
    }
  }

  [[nodiscard]] TilingLimits tiling_limits(bool compacts) const {
    const auto outputs = static_cast<unsigned>(columns_.size());
    if (!compacts) {
      return {.widest_store = widest_, .extra_cost = outputs};
    }
    const std::uint64_t room = stream_.tuning().shared_bytes - kOtherSharedBytes;
    const std::uint64_t rows =
        std::bit_floor(room / vulkan::kWorkgroupSize / std::max(widest_, 4U));
    return {.pack_bytes = 32U,
            .most_packs = 4,
            .most_rows = static_cast<unsigned>(std::min<std::uint64_t>(rows, 8)),
            .extra_cost = 4 * outputs,
            .counts_rows = true};
  }

  // Without `status` the launch is only described.
  BoundBatch bind(const Batch& batch, bool compacts, ArrayPtr* status) {
    const bool runs = status != nullptr;
    BoundBatch bound = kernel_.bind(compacts ? "collect/compact.comp" : "collect/in_order.comp",
                                    batch, tiling_limits(compacts), runs);
    Launch& launch = bound.launch;
    // A ticket counter and a word a span. A single span needs neither, which saves clearing them.
    const std::uint64_t spans = compacts ? spans_of(bound) : 0;
    const ArrayPtr block = kernel_.attach_status(bound, spans > 1 ? 1 + spans : 0, runs);
    if (runs) {
      *status = block;
    }
    launch.argument("position", consumed_);
    if (compacts) {
      launch.argument("spans",
                      spans | (span_rows(bound) / bound.threads / bound.thread_rows << 32));
      launch.define("IS_FILTERED", is_filtered_ ? 1 : 0)
          .define("STAGED_WORDS", widest_ == 8 ? 2 : 1)
          .define("STATUS_TICKET", RowKernel::status_words(bound))
          .define("UNROLLABLE_TILES", bound.unrollable_tiles)
          .define("LOOK_BACK_SPINS", stream_.tuning().look_back_spins);
      launch.reads("previous_answer", previous_answer_ ? previous_answer_ : bound.answer);
    }
    std::vector<OutputShape> outputs;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const DeviceStorage& storage = storages_[i];
      outputs.push_back(
          {.slot = launch.writes(nullptr, storage.values), .width = storage.encoding.width});
      if (columns_[i].statistics.may_have_nulls) {
        launch.writes(nullptr, storage.validity);
      }
      if (storage.encoding.is_narrow(columns_[i].type)) {
        launch.argument(nullptr, storage.encoding.base);
      }
    }
    launch.add_to_key(outputs);
    launch.generate([shape = bound.shape, outputs = std::move(outputs), compacts] {
      return write_kernel(shape, outputs, compacts);
    });
    return bound;
  }

  Stream& stream_;
  RowKernel kernel_;
  std::uint64_t capacity_;
  bool is_filtered_;
  unsigned widest_ = 0;
  std::uint64_t consumed_ = 0;
  std::vector<Column> columns_;
  std::vector<DeviceStorage> storages_;
  ArrayPtr previous_answer_;  // Holds the rows kept so far, which the host does not wait for.
};

}  // namespace

std::unique_ptr<CollectSink> open_collect(Stream& stream,
                                          const Pipeline& pipeline,
                                          std::span<const ValueId> outputs,
                                          std::uint64_t capacity) {
  return std::make_unique<Collect>(stream, pipeline, outputs, capacity);
}

}  // namespace vc::gpu
