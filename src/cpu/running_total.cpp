// Tasks add up their rows, and then write them from the total of the tasks before. They are cut by
// the data alone, so floats have the same bits however many threads there are.
#include "cpu/running_total.h"

#include <numeric>

#include "cpu/resident.h"
#include "cpu/tile_runner.h"

namespace vc::cpu {
namespace {

template <typename T>
void scan(Runtime& runtime, const Column& column, Type type, T* out) {
  Program program;
  const std::array wanted = {program.convert(program.load(0, column), type)};
  const TileProgram addends({.program = program}, wanted);
  const Rows all{.end = column.rows};
  const std::uint64_t task_rows = runtime.tuning.task_rows;
  std::vector<T> totals(all.pieces(task_rows));
  const auto add_up = [&](std::uint64_t tasks, auto writes) {
    Failures none;
    runtime.threads.run(tasks, [&](Tasks& queue, unsigned) {
      TileRunner runner(runtime, addends, {&column, 1}, none,
                        {.most_rows = all.size(), .packs = false});
      while (const std::optional<std::uint64_t> task = queue.next()) {
        const T before = writes ? totals[*task] : 0;
        T total = 0;
        T* next = out + (*task * task_rows);
        runner.for_each_tile(all.piece(*task, task_rows), [&](std::size_t rows) {
          T sum = total;
          const auto* values = reinterpret_cast<const T*>(runner[addends.results[0].values].data);
          for (std::size_t row = 0; row < rows; ++row) {
            sum += values[row];
            if constexpr (writes) {
              next[row] = before + sum;
            }
          }
          total = sum;
          next += rows;
        });
        totals[*task] = total;
      }
    });
  };
  add_up(std::max<std::size_t>(totals.size(), 1) - 1, std::false_type());
  std::exclusive_scan(totals.begin(), totals.end(), totals.begin(), T{});
  add_up(totals.size(), std::true_type());
}

}  // namespace

Column running_total(Runtime& runtime, const Column& column, const Column& result) {
  const NewColumn totals(runtime, result.type, result.statistics, column.rows);
  if (is_float(result.type)) {
    scan(runtime, column, result.type, reinterpret_cast<double*>(totals.values()));
  } else {
    scan(runtime, column, result.type, reinterpret_cast<std::uint64_t*>(totals.values()));
  }
  return totals.column(column.rows);
}

}  // namespace vc::cpu
