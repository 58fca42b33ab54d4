#include "cpu/tile_runner.h"

#include <algorithm>
#include <bit>

#include "core/host_column.h"
#include "cpu/bytes.h"
#include "cpu/index.h"
#include "cpu/movement.h"

namespace vc::cpu {
namespace {

// Packing a row costs about as much as computing this many.
constexpr std::size_t kPackingCost = 4;
// The live rows, and two lists of positions.
constexpr std::size_t kOwnBuffers = 3;
// Each load of packed rows starts with a wait for memory, so tiles that keep few rows grow.
constexpr std::uint64_t kMostGrowth = 8;

// The size of a block of the widest array. A filter's lists of positions count too.
std::size_t widest_block(const TileProgram& program) {
  std::size_t widest = block_bytes(0);
  for (const Instruction& each : program.instructions) {
    widest = std::max(
        widest, block_bytes(each.action == Action::Filter ? sizeof(std::uint32_t)
                                                          : program.slots[each.result].width));
  }
  return widest;
}

const Instruction* last_filter(const TileProgram& program) {
  const auto& all = program.instructions;
  const auto found =
      std::ranges::find(all.rbegin(), all.rend(), Action::Filter, &Instruction::action);
  return found != all.rend() ? &*found : nullptr;
}

// The spare block also keeps the buffers from all falling into the same sets of the cache.
std::size_t bytes_of_buffer(const TileProgram& program,
                            std::uint64_t tile_rows,
                            std::uint64_t most_rows) {
  const std::uint64_t longest = tile_rows * (last_filter(program) != nullptr ? kMostGrowth : 1);
  return round_up(ceil_div(std::min(longest, most_rows), kBlock) * widest_block(program), 64) +
         sizeof(Block);
}

}  // namespace

void Failures::report(std::uint32_t check, std::uint64_t row) {
  const std::scoped_lock lock(mutex_);
  if (!first_ || row < first_->row) {
    first_.emplace(check, row);
  }
}

void Failures::throw_first() const {
  if (first_) {
    throw CheckFailure(*first_);
  }
}

TileRunner::TileRunner(Runtime& runtime,
                       const TileProgram& program,
                       std::span<const Column> inputs,
                       Failures& failures,
                       const Options& options)
    : tuning_(runtime.tuning),
      program_(program),
      inputs_(inputs),
      failures_(failures),
      packing_filter_(options.packs ? last_filter(program) : nullptr),
      tile_rows_(runtime.tuning.tile_bytes / widest_block(program) * kBlock),
      buffer_bytes_(bytes_of_buffer(program, tile_rows_, options.most_rows)),
      scratch_(runtime.allocate_scratch((kOwnBuffers + program.buffers) * buffer_bytes_)),
      live_(scratch_.get()),
      kept_(reinterpret_cast<std::uint32_t*>(live_ + buffer_bytes_)),
      selection_(reinterpret_cast<std::uint32_t*>(live_ + (2 * buffer_bytes_))),
      arrays_(program.slots.size()),
      targets_(program.slots.size()) {
  for (Slot slot = 0; slot < arrays_.size(); ++slot) {
    const SlotInfo& info = program.slots[slot];
    arrays_[slot] = {info.constant, info.constant != nullptr ? 0 : block_bytes(info.width)};
    aim(slot, nullptr);
  }
}

void TileRunner::aim(Slot slot, std::uint8_t* target) {
  targets_[slot] =
      target != nullptr
          ? target
          : scratch_.get() + ((kOwnBuffers + program_.slots[slot].buffer) * buffer_bytes_);
}

Rows TileRunner::next_tile(const Rows& task) const {
  const std::uint64_t growth =
      std::min(tile_.size() / std::max<std::uint64_t>(rows_, 1), kMostGrowth);
  return Rows{.begin = tile_.end, .end = task.end}.piece(0, tile_rows_ * growth);
}

std::size_t TileRunner::run(const Rows& tile) {
  tile_ = tile;
  make_all_live(tile.size());
  for (const Instruction& instruction : program_.instructions) {
    execute(instruction);
    if (rows_ == 0) {
      break;
    }
  }
  return rows_;
}

void TileRunner::execute(const Instruction& instruction) {
  const auto [a, b, c] = instruction.slots;
  switch (instruction.action) {
    case Action::Load:
      return load(instruction);
    case Action::Fetch:
      return fetch(inputs_[instruction.index], instruction.part, arrays_[a], rows_,
                   target_of(instruction.result));
    case Action::Lookup:
      return look_up(inputs_[instruction.index], *instruction.layout, tuning_, arrays_[a],
                     count_true_(arrays_[b], live(), blocks()).low != 0 ? rows_ : 0,
                     target_of(instruction.result));
    case Action::Search:
      return search(inputs_[instruction.index], arrays_[a], rows_, target_of(instruction.result));
    case Action::Bytes:
      return compute_bytes(
          instruction.function,
          {inputs_[instruction.index], inputs_[instruction.bits], instruction.table},
          std::array{arrays_[a], arrays_[b], arrays_[c]}, live(), rows_,
          target_of(instruction.result));
    case Action::RowIndex:
      return number_rows(instruction.bits + tile_.begin,
                         rows_ == tile_.size() ? nullptr : selection_, rows_,
                         target_of(instruction.result));
    case Action::Compute:
      return instruction.kernel(std::array{arrays_[a], arrays_[b], arrays_[c]}.data(), blocks(),
                                target_of(instruction.result));
    case Action::Check:
      return check(instruction);
    case Action::Filter:
      return filter(instruction);
  }
}

void TileRunner::load(const Instruction& instruction) {
  const Column& column = inputs_[instruction.index];
  const Slot slot = instruction.result;
  const std::uint8_t* data = find_in_place(column, instruction.part, tile_);
  if (data == nullptr) {
    const auto copy = instruction.part == Part::Values ? copy_values : copy_validity;
    copy(column, tile_.begin, tile_.end, targets_[slot]);
    data = targets_[slot];
  }
  arrays_[slot].data = data;
  if (rows_ != tile_.size()) {
    take(data, program_.slots[slot].width, {selection_, rows_}, target_of(slot));
  }
}

void TileRunner::check(const Instruction& instruction) {
  const Blocks failed = arrays_[instruction.slots[0]];
  for (std::size_t block = 0; block < blocks(); ++block) {
    if (const std::uint64_t word = live().word(block) & failed.word(block); word != 0) {
      // The row need not be dropped: nothing traps, and a later check of it will not be first.
      failures_.report(instruction.index, source_row((block * kBlock) + std::countr_zero(word)));
      return;
    }
  }
}

void TileRunner::filter(const Instruction& instruction) {
  const Blocks kept = arrays_[instruction.slots[0]];
  const Blocks before = live();
  std::uint8_t* after = live_;
  for (std::size_t block = 0, count = blocks(); block < count; ++block) {
    store_element(after, block, before.word(block) & kept.word(block));
  }
  const std::uint64_t left = count_true_(live(), live(), blocks()).low;
  // Packed rows are read one by one, and each may miss the cache.
  const bool saves_reads = instruction.precedes_read && rows_ != tile_.size();
  if (left * kPackingCost <= rows_ ||
      (left != rows_ && (saves_reads || &instruction == packing_filter_))) {
    pack(instruction.survivors);
  }
}

void TileRunner::pack(std::span<const Slot> survivors) {
  const std::span<const std::uint32_t> kept(kept_, list_bits_(live(), blocks(), kept_));
  for (const Slot slot : survivors) {
    const std::uint8_t* source = arrays_[slot].data;
    take(source, program_.slots[slot].width, kept, target_of(slot));
  }
  if (rows_ == tile_.size()) {
    std::swap(kept_, selection_);
  } else {
    auto* positions = reinterpret_cast<std::uint8_t*>(selection_);
    take(positions, sizeof(*selection_), kept, positions);
  }
  make_all_live(kept.size());
}

void TileRunner::make_all_live(std::size_t rows) {
  rows_ = rows;
  std::fill_n(live_, rows / kBlock * block_bytes(0), 0xFF);
  store_element(live_, rows / kBlock, low_bits(rows % kBlock));
}

std::uint8_t* TileRunner::target_of(Slot slot) {
  arrays_[slot].data = targets_[slot];
  return targets_[slot];
}

std::uint64_t TileRunner::source_row(std::size_t row) const {
  return tile_.begin + (rows_ == tile_.size() ? row : selection_[row]);
}

}  // namespace vc::cpu
