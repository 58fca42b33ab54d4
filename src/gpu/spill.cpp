// Each piece of the rows is collected on the device and then copied out. Kernels do not write the
// result themselves, because they build bitmaps with atomics, which not every bus carries.
#include "gpu/spill.h"

#include <algorithm>

#include "core/bitmap.h"
#include "gpu/collect.h"
#include "gpu/device_column.h"
#include "gpu/placement.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;
using vulkan::Place;

// Whole words of a bitmap, so that pieces without a filter need no compaction.
constexpr std::uint64_t kFewestRows = 256;

class Spill final : public CollectSink {
 public:
  Spill(Stream& stream,
        const Pipeline& pipeline,
        std::span<const ValueId> outputs,
        std::uint64_t capacity)
      : stream_(stream), pipeline_(pipeline), outputs_(outputs.begin(), outputs.end()) {
    for (const ValueId id : outputs) {
      const Value& value = pipeline.program[id];
      columns_.push_back({.type = value.type, .statistics = value.statistics()});
      DeviceStorage& storage = storages_.emplace_back(storage_of(columns_.back(), stream.tuning()));
      const unsigned width = storage.encoding.width;
      storage.values = stream.recorder().allocate(buffer_bytes(width, capacity), Place::Spill);
      if (value.nullable) {
        storage.validity = stream.recorder().allocate(buffer_bytes(0, capacity), Place::Spill);
      }
      row_bytes_ += width + 1;
    }
  }

  void consume(const Batch& batch) override {
    for (Batch piece = batch; piece.begin < batch.end; piece.begin = piece.end) {
      stream_.wait();
      const std::uint64_t most_rows = stream_.memory().use().free() / 2 / row_bytes_;
      piece.end = std::min(batch.end, round_up(piece.begin + most_rows + 1, kFewestRows));
      const auto sink = open_collect(stream_, pipeline_, outputs_, piece.end - piece.begin);
      sink->consume(piece);
      append(sink->finish());
    }
  }

  std::vector<Column> finish() override {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i] = with_first_rows(stream_, columns_[i], std::move(storages_[i]), rows_);
    }
    return std::move(columns_);
  }

  std::string code(const Batch& batch) override {
    return open_collect(stream_, pipeline_, outputs_, 0)->code(batch);
  }

 private:
  void append(std::span<const Column> piece) {
    for (std::size_t i = 0; i < piece.size(); ++i) {
      const DeviceStorage& source = *piece[i].stored_as<DeviceStorage>();
      append(source.values, source.encoding.width, piece[i].rows, storages_[i].values);
      if (source.validity) {
        append(source.validity, 0, piece[i].rows, storages_[i].validity);
      }
    }
    rows_ += piece[0].rows;
  }

  void append(const ArrayPtr& source, unsigned width, std::uint64_t rows, const ArrayPtr& target) {
    vulkan::Recorder& recorder = stream_.recorder();
    if (width != 0 || rows_ % 8 == 0) {
      recorder.copy(source, 0, target, buffer_bytes(width, rows_), source->bytes);
      return;
    }
    // Bits that start within a byte are shifted by the host.
    const ArrayPtr bits = recorder.allocate_on_host(source->bytes);
    recorder.copy(source, 0, bits, 0, source->bytes);
    stream_.wait();
    const std::uint64_t page_rows = 8 * target->page_bytes;
    for (std::uint64_t done = 0; done < rows;) {
      const std::uint64_t within = (rows_ + done) % page_rows;
      const std::uint64_t count = std::min(rows - done, page_rows - within);
      append_bits(bits->mapped(0, 0), done, count,
                  target->pages[(rows_ + done) / page_rows]->mapped, within);
      done += count;
    }
  }

  Stream& stream_;
  Pipeline pipeline_;
  std::vector<ValueId> outputs_;
  std::vector<Column> columns_;
  std::vector<DeviceStorage> storages_;
  std::uint64_t row_bytes_ = 0;  // At most.
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<CollectSink> open_spill(Stream& stream,
                                        const Pipeline& pipeline,
                                        std::span<const ValueId> outputs,
                                        std::uint64_t capacity) {
  return std::make_unique<Spill>(stream, pipeline, outputs, capacity);
}

}  // namespace vc::gpu
