// Writes a pipeline's rows into columns. Without a filter a task knows where its rows go, and its
// kernels write there. With one it keeps them in its cache until the tasks before it are counted.
#include "cpu/collect.h"

#include <utility>

#include "cpu/movement.h"
#include "cpu/resident.h"
#include "cpu/tile_runner.h"

namespace vc::cpu {
namespace {

// An array of the program, and the buffer that collects it.
struct Stream {
  Slot slot;
  unsigned width;
  std::uint8_t* buffer;
};

// The bits of rows that fill whole bytes of a bitmap, which no other task touches.
Rows own_bytes(const Rows& placed) {
  const std::uint64_t begin = std::min(round_up(placed.begin, 8), placed.end);
  return {.begin = begin, .end = std::max(begin, placed.end / 8 * 8)};
}

class Collect final : public CollectSink {
 public:
  Collect(Runtime& runtime,
          const Pipeline& pipeline,
          std::span<const ValueId> outputs,
          std::uint64_t capacity)
      : runtime_(runtime),
        program_(pipeline, outputs),
        is_filtered_(!pipeline.filters.empty()),
        capacity_(capacity) {
    for (const ValueId id : outputs) {
      outputs_.push_back(pipeline.program[id]);
    }
  }

  void consume(const Batch& batch) override {
    allocate();
    Failures failures;
    if (is_filtered_) {
      compact(batch, failures);
    } else {
      write_in_order(batch, failures);
    }
    failures.throw_first();
    if (rows_ > capacity_) {
      fail(ErrorKind::InvalidArrow, "borrowed Arrow data changed while a query was reading it");
    }
  }

  std::vector<Column> finish() override {
    allocate();
    std::vector<Column> result;
    for (NewColumn& column : columns_) {
      // A result keeps little unused memory, unless it is too small to matter.
      if (std::max<std::uint64_t>(rows_, 256) < capacity_ / 4) {
        column = NewColumn::copy_of(runtime_, column.column(rows_));
      }
      result.push_back(column.column(rows_));
    }
    return result;
  }

  std::string code(const Batch& /*batch*/) override { return program_.to_string(); }

 private:
  // Not before it is needed, because explain opens sinks too.
  void allocate() {
    for (std::size_t i = columns_.size(); i < outputs_.size(); ++i) {
      const Value& value = outputs_[i];
      const NewColumn& column =
          columns_.emplace_back(runtime_, value.type, value.statistics(), capacity_);
      streams_.push_back({program_.results[i].values, byte_width(value.type), column.values()});
      if (value.nullable) {
        streams_.push_back({program_.results[i].validity, 0, column.validity()});
      }
    }
  }

  [[nodiscard]] TileRunner make_runner(const Batch& batch, Failures& failures) const {
    return {runtime_,
            program_,
            batch.inputs,
            failures,
            {.most_rows = batch.end - batch.begin, .packs = true}};
  }

  // Appends the live rows to the streams, and returns the position after them.
  static std::uint64_t run_task(TileRunner& runner,
                                const Rows& task,
                                std::span<const Stream> streams,
                                std::uint64_t position) {
    for (Rows tile = runner.first_tile(task); tile.size() != 0; tile = runner.next_tile(task)) {
      // Kernels write whole blocks, so only those can be made in place.
      const auto place_in = [&](const Stream& stream) {
        const bool fits = tile.size() % kBlock == 0 && (stream.width != 0 || position % 8 == 0);
        return fits ? stream.buffer + buffer_bytes(stream.width, position) : nullptr;
      };
      for (const Stream& stream : streams) {
        runner.aim(stream.slot, place_in(stream));
      }
      const std::uint64_t rows = runner.run(tile);
      for (const Stream& stream : streams) {
        if (runner[stream.slot].data != place_in(stream)) {
          append(runner[stream.slot], stream.width, rows, stream.buffer, position);
        }
      }
      position += rows;
    }
    return position;
  }

  void write_in_order(const Batch& batch, Failures& failures) {
    const std::uint64_t task_rows = runtime_.tuning.task_rows;
    // Cut by their place in the output, tasks share no byte of a bitmap.
    const Rows placed{.begin = rows_ / kBlock * kBlock, .end = rows_ + batch.end - batch.begin};
    runtime_.threads.run(placed.pieces(task_rows), [&](Tasks& tasks, unsigned) {
      TileRunner runner = make_runner(batch, failures);
      while (const std::optional<std::uint64_t> task = tasks.next()) {
        const Rows piece = placed.piece(*task, task_rows);
        const std::uint64_t first = std::max(piece.begin, rows_);
        run_task(runner, {batch.begin + (first - rows_), batch.begin + (piece.end - rows_)},
                 streams_, first);
      }
    });
    rows_ = placed.end;
  }

  void compact(const Batch& batch, Failures& failures) {
    const Rows all{.begin = batch.begin, .end = batch.end};
    const std::uint64_t task_rows = std::min(runtime_.tuning.task_rows, all.size());
    std::atomic<std::uint64_t> turn = 0;
    runtime_.threads.run(all.pieces(task_rows), [&](Tasks& tasks, unsigned) {
      // Nothing may throw once a task is taken, because later ones wait for it.
      TileRunner runner = make_runner(batch, failures);
      std::vector<Stream> held = streams_;
      std::vector<HostBuffer> buffers;
      for (Stream& stream : held) {
        const std::uint64_t bytes = buffer_bytes(stream.width, task_rows + kBlock);
        stream.buffer = buffers.emplace_back(runtime_.allocate_scratch(bytes)).get();
      }
      while (const std::optional<std::uint64_t> task = tasks.next()) {
        const std::uint64_t count = run_task(runner, all.piece(*task, task_rows), held, 0);
        while (turn.load(std::memory_order_acquire) != *task) {
          std::this_thread::yield();
        }
        const std::uint64_t first = std::exchange(rows_, rows_ + count);
        const Rows placed{.begin = first, .end = rows_ <= capacity_ ? rows_ : first};
        const Rows own = own_bytes(placed);
        place_bits(held, first, {placed.begin, own.begin});
        place_bits(held, first, {own.end, placed.end});
        turn.store(*task + 1, std::memory_order_release);
        place_bits(held, first, own);
        place_values(held, placed);
      }
    });
  }

  // The held rows start at `first` in the output.
  void place_bits(std::span<const Stream> held, std::uint64_t first, const Rows& rows) const {
    for (std::size_t i = 0; i < held.size() && rows.size() != 0; ++i) {
      if (held[i].width == 0) {
        append_bits(held[i].buffer, rows.begin - first, rows.size(), streams_[i].buffer,
                    rows.begin);
      }
    }
  }

  void place_values(std::span<const Stream> held, const Rows& rows) const {
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (const unsigned width = held[i].width; width != 0) {
        append({held[i].buffer, block_bytes(width)}, width, rows.size(), streams_[i].buffer,
               rows.begin);
      }
    }
  }

  Runtime& runtime_;
  TileProgram program_;
  bool is_filtered_;
  std::uint64_t capacity_;
  std::vector<Value> outputs_;
  std::vector<NewColumn> columns_;
  std::vector<Stream> streams_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<CollectSink> open_collect(Runtime& runtime,
                                          const Pipeline& pipeline,
                                          std::span<const ValueId> outputs,
                                          std::uint64_t capacity) {
  return std::make_unique<Collect>(runtime, pipeline, outputs, capacity);
}

}  // namespace vc::cpu
