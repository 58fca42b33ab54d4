#include "exec/driver.h"

#include <algorithm>
#include <array>

#include "core/encoding.h"

namespace vc {

Driver::Driver(Backend& backend, const RunOptions& options)
    : backend_(backend), options_(options), session_(backend.begin(options.timed)) {}

Column Driver::make_resident(const Column& column) {
  return column.storage ? session_->make_resident(column) : column;
}

template <typename Result>
Result Driver::feed(Sink<Result>& sink, const Program& program, const Source& source) {
  const std::uint64_t batch_rows = tuning().batch_rows;
  try {
    for (std::uint64_t begin = source.begin; begin < source.end;) {
      const std::uint64_t end = std::min(source.end, round_up(begin + 1, batch_rows));
      sink.consume({.inputs = source.inputs, .begin = begin, .end = end});
      begin = end;
    }
    return sink.finish();
  } catch (const CheckFailure& failure) {
    explain_failure(failure, program, source);
  }
}

// Kernels report only the row. Its value is worth a second, one-row pipeline only now.
void Driver::explain_failure(const CheckFailure& failure,
                             const Program& program,
                             const Source& source) {
  const Check& check = program.checks()[failure.check];
  const auto sink = session_->open_collect({.program = program}, {&check.culprit, 1}, 1);
  sink->consume({.inputs = source.inputs, .begin = failure.row, .end = failure.row + 1});
  const Column culprit = sink->finish()[0];
  session_->finish();
  fail(check.kind, "{}{}{}", check.before, read_scalar(backend_, culprit).to_string(), check.after);
}

bool Driver::is_cheap_to_overallocate(const Program& program,
                                      std::span<const ValueId> outputs,
                                      std::uint64_t rows) const {
  std::uint64_t bytes = 0;
  for (const ValueId id : outputs) {
    bytes +=
        buffer_bytes(Encoding::chosen(program[id].type, program[id].range, tuning()).width, rows);
  }
  return bytes <= (backend_.info().memory_limit - backend_.usage().memory_in_use) / 4;
}

std::vector<Column> Driver::collect(const Pipeline& pipeline,
                                    std::span<const ValueId> outputs,
                                    const Source& source) {
  const Program& program = pipeline.program;
  const bool counts_first =
      !pipeline.filters.empty() && !is_cheap_to_overallocate(program, outputs, source.rows());
  const std::uint64_t capacity = counts_first ? count(pipeline, source) : source.rows();
  const auto sink = session_->open_collect(pipeline, outputs, capacity);
  std::vector<Column> columns;
  if (options_.computes) {
    columns = feed(*sink, program, source);
  } else {
    for (const ValueId id : outputs) {
      columns.push_back(
          {.type = program[id].type, .rows = capacity, .statistics = program[id].statistics()});
    }
  }
  report(*sink, source, columns[0].rows);
  return columns;
}

std::vector<State> Driver::reduce(const Pipeline& pipeline,
                                  std::span<const Accumulator> accumulators,
                                  const Source& source) {
  const auto sink = session_->open_reduce(pipeline, accumulators);
  std::vector<State> states = options_.computes ? feed(*sink, pipeline.program, source)
                                                : std::vector<State>(accumulators.size());
  report(*sink, source, 1);
  return states;
}

std::uint64_t Driver::count(const Pipeline& pipeline, const Source& source) {
  // A row that is still live satisfies the last filter.
  const Accumulator passed{.kind = Accumulation::CountTrue, .input = pipeline.filters.back()};
  const std::uint64_t rows = reduce(pipeline, {&passed, 1}, source)[0].low;
  return options_.computes ? rows : source.rows();
}

SortedColumns Driver::sort(const Column& keys,
                           const std::optional<Column>& payload,
                           bool descending) {
  SortedColumns sorted = options_.computes ? session_->sort(keys, payload, descending)
                                           : SortedColumns{.keys = keys, .payload = payload};
  if (options_.reports) {
    report(
        {.strategy = session_->sort_strategy(keys), .rows_in = keys.rows, .rows_out = keys.rows});
  }
  return sorted;
}

template <typename Result>
void Driver::report(Sink<Result>& sink, const Source& source, std::uint64_t rows_out) {
  if (options_.reports) {
    const Batch whole{.inputs = source.inputs, .begin = source.begin, .end = source.end};
    report({.strategy = "",
            .rows_in = source.rows(),
            .rows_out = rows_out,
            .code = options_.with_code ? sink.code(whole) : ""});
  }
}

void Driver::report(StepReport step) {
  step.seconds = session_->finish();
  seconds_ += step.seconds;
  reports_.push_back(std::move(step));
}

double Driver::finish() {
  return seconds_ + session_->finish();
}

Scalar read_scalar(Backend& backend, const Column& column) {
  std::array<std::uint8_t, 8> value{};
  std::uint8_t valid = 0;
  backend.read(column, value.data(), &valid);
  return valid != 0 ? Scalar::from_bits(column.type, load_element<std::uint64_t>(value.data(), 0))
                    : Scalar::null(column.type);
}

}  // namespace vc
