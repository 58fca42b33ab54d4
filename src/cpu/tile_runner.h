#pragma once

#include <mutex>
#include <optional>

#include "cpu/kernels/kernels.h"
#include "cpu/runtime.h"
#include "cpu/tile_program.h"

namespace vc::cpu {

// The first row that failed a check, among all the threads of a job.
class Failures {
 public:
  void report(std::uint32_t check, std::uint64_t row);
  // Once the threads have ended.
  void throw_first() const;

 private:
  std::mutex mutex_;
  std::optional<CheckFailure> first_;
};

// Runs a program over one tile of rows at a time, on one thread.
//
// Kernels compute every row of a tile, live or not. So when a filter leaves few, the live ones are
// packed together, and from then on columns are loaded only at those rows.
class TileRunner {
 public:
  struct Options {
    std::uint64_t most_rows;  // In a task.
    bool packs;               // Whether every row that is left at the end must be live.
  };

  TileRunner(Runtime& runtime,
             const TileProgram& program,
             std::span<const Column> inputs,
             Failures& failures,
             const Options& options);

  // If the array has to be made, makes it at `target`, which has room for a tile. Null undoes this.
  void aim(Slot slot, std::uint8_t* target);

  // Cuts a task into tiles, by its data alone. The tile after the last is empty.
  [[nodiscard]] Rows first_tile(const Rows& task) const { return task.piece(0, tile_rows_); }
  [[nodiscard]] Rows next_tile(const Rows& task) const;

  // Returns the rows left. If there are none, the arrays mean nothing.
  std::size_t run(const Rows& tile);

  // Runs a task, and calls `visit(rows)` for each tile that has any left.
  template <typename Visit>
  void for_each_tile(const Rows& task, const Visit& visit) {
    for (Rows tile = first_tile(task); tile.size() != 0; tile = next_tile(task)) {
      if (run(tile) != 0) {
        visit(rows_);
      }
    }
  }

  [[nodiscard]] Blocks operator[](Slot slot) const { return arrays_[slot]; }
  // Which of those rows are live. The bits after them are clear.
  [[nodiscard]] Blocks live() const { return {live_, block_bytes(0)}; }
  [[nodiscard]] std::size_t blocks() const { return ceil_div(rows_, kBlock); }

 private:
  void execute(const Instruction& instruction);
  void load(const Instruction& instruction);
  void check(const Instruction& instruction);
  void filter(const Instruction& instruction);
  void pack(std::span<const Slot> survivors);
  void make_all_live(std::size_t rows);
  // Where an array is to be written, from now on its place.
  std::uint8_t* target_of(Slot slot);
  [[nodiscard]] std::uint64_t source_row(std::size_t row) const;

  const Tuning& tuning_;
  const TileProgram& program_;
  std::span<const Column> inputs_;
  Failures& failures_;
  const Instruction* packing_filter_;
  Reduction count_true_ = reduction_kernel(Accumulation::CountTrue, Type::Bool);
  BitLister list_bits_ = bit_lister();

  std::uint64_t tile_rows_;
  std::size_t buffer_bytes_;
  HostBuffer scratch_;
  std::uint8_t* live_;
  std::uint32_t* kept_;       // A filter's live rows, by their positions before it.
  std::uint32_t* selection_;  // Each row's position in the tile, once they have been packed.
  std::vector<Blocks> arrays_;
  std::vector<std::uint8_t*> targets_;

  Rows tile_;
  std::size_t rows_ = 0;
};

}  // namespace vc::cpu
