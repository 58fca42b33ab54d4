#include "exec/driver.h"

#include <algorithm>
#include <array>

#include "core/host_column.h"

namespace vc {

Driver::Driver(Backend& backend, const RunOptions& options)
    : backend_(backend), options_(options), session_(backend.begin(options.timed)) {}

void Driver::check_interrupt() const {
  if (options_.should_stop && options_.should_stop()) {
    fail(ErrorKind::Interrupted, "the query was interrupted");
  }
}

Column Driver::make_resident(const Column& column) {
  return column.storage ? session_->make_resident(column) : column;
}

void Driver::rehearse_rest(const std::function<void(Driver&)>& query) {
  // Most filters keep few rows. The other guess gets the threads that are still free.
  for (const double share : {0.01, 0.3}) {
    Driver understudy(backend_, {});
    understudy.session_ = rehearse(std::move(understudy.session_), outcomes_, share);
    try {
      query(understudy);
    } catch (const EndOfRehearsal&) {
      continue;
    } catch (const Error&) {
      continue;  // A guess may overflow, or ask for too much memory.
    }
  }
}

template <typename Result>
Result Driver::finish(Sink<Result>& sink) {
  Result result = sink.finish();
  outcomes_.push_back(Outcome::of(result));
  return result;
}

template <typename Result>
void Driver::feed(Sink<Result>& sink, const Source& source) {
  for (std::uint64_t begin = source.begin; begin < source.end;) {
    const std::uint64_t end = std::min(source.end, round_up(begin + 1, tuning().batch_rows));
    check_interrupt();
    sink.consume({.inputs = source.inputs, .begin = begin, .end = end});
    begin = end;
  }
}

template <typename Result>
Result Driver::run(Sink<Result>& sink, const Program& program, const Source& source) {
  try {
    feed(sink, source);
    return finish(sink);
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
  const Scalar value = read_scalar(backend_, culprit);
  fail(check.kind, "{}{}{}", check.before, check.show ? check.show(value) : value.to_string(),
       check.after);
}

std::uint64_t Driver::free_bytes() const {
  return backend_.info().memory_limit - backend_.usage().memory_in_use;
}

// A join can ask for far more than there is, which should not be found out page by page.
void Driver::require_room(std::uint64_t rows, std::uint64_t bytes) {
  const auto room = [&] {
    return std::max(free_bytes(), backend_.info().spill_limit - backend_.usage().memory_spilled);
  };
  if (bytes > room()) {
    seconds_ += session_->finish();  // Pending work holds on to its scratch.
  }
  if (bytes > room()) {
    fail(ErrorKind::OutOfMemory,
         "out of memory: a result of {} rows needs {} bytes, and {} are free under a limit of {}",
         rows, bytes, room(), backend_.info().memory_limit);
  }
}

std::vector<Column> Driver::collect(const Pipeline& pipeline,
                                    std::span<const ValueId> outputs,
                                    const Source& source) {
  const Program& program = pipeline.program;
  const bool counts_first =
      !pipeline.filters.empty() &&
      result_bytes(program, outputs, source.rows(), tuning()) > free_bytes() / 4;
  const std::uint64_t capacity = counts_first ? count(pipeline, source) : source.rows();
  const std::uint64_t written = options_.computes ? capacity : 0;
  require_room(written, result_bytes(program, outputs, written, tuning()));
  const auto sink = session_->open_collect(pipeline, outputs, written);
  std::vector<Column> columns;
  if (options_.computes) {
    columns = run(*sink, program, source);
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
  std::vector<State> states = options_.computes ? run(*sink, pipeline.program, source)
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

std::optional<Column> Driver::group(const Pipeline& pipeline,
                                    const GroupLayout& layout,
                                    const Source& source) {
  const auto sink = session_->open_group(pipeline, layout);
  std::optional<Column> table =
      options_.computes ? run(*sink, pipeline.program, source) : layout.table();
  report(*sink, source, table ? layout.slots : 0);
  return table;
}

Index Driver::index(const Pipeline& pipeline,
                    std::span<const ValueId> entry,
                    const IndexLayout& layout,
                    const Source& source) {
  const auto sink = session_->open_index(pipeline, entry, layout);
  Index index = options_.computes ? run(*sink, pipeline.program, source)
                                  : Index{.layout = layout, .table = layout.table()};
  report(*sink, source, layout.slots);
  return index;
}

Column Driver::unborrowed(const Column& column) {
  if (column.stored_as<HostStorage>() == nullptr || column.strings || column.high) {
    return column;
  }
  const Source source{.inputs = {make_resident(column)}, .end = column.rows};
  Program program;
  const std::array outputs = {program.load(0, source.inputs[0])};
  const auto sink = session_->open_collect({.program = program}, outputs, column.rows);
  return run(*sink, program, source)[0];
}

Column Driver::running_total(const Column& column, Type type, const Range& range) {
  Column totals{
      .type = type, .rows = column.rows, .statistics = {.range = range, .may_have_nulls = false}};
  if (options_.computes) {
    totals = session_->running_total(make_resident(column), totals);
  }
  if (options_.reports) {
    report({.strategy = "running total", .rows_in = column.rows, .rows_out = column.rows});
  }
  return totals;
}

Column Driver::concat(std::span<const Column> parts) {
  std::vector<Column> filled;
  for (const Column& part : parts) {
    if (part.rows != 0) {
      filled.push_back(make_resident(part));
    }
  }
  if (filled.size() < 2) {
    return filled.empty() ? parts[0] : filled[0];
  }
  Column whole{.type = parts[0].type, .statistics = filled[0].statistics};
  for (const Column& part : filled) {
    whole.rows += part.rows;
    whole.statistics = {
        .range = whole.statistics.range.joined(part.statistics.range),
        .may_have_nulls = whole.statistics.may_have_nulls || part.statistics.may_have_nulls};
  }
  if (options_.computes) {
    Program program;
    const std::array outputs = {program.load(0, whole)};
    require_room(whole.rows, result_bytes(program, outputs, whole.rows, tuning()));
    const auto sink = session_->open_collect({.program = program}, outputs, whole.rows);
    for (const Column& part : filled) {
      feed(*sink, {.inputs = {part}, .end = part.rows});
    }
    whole = finish(*sink)[0];
  }
  if (options_.reports) {
    report({.strategy = "concatenation", .rows_in = whole.rows, .rows_out = whole.rows});
  }
  return whole;
}

std::vector<std::uint64_t> Driver::read_words(const Column& column) {
  std::vector<std::uint64_t> words(column.rows);
  if (options_.computes && column.rows != 0) {
    read(column, reinterpret_cast<std::uint8_t*>(words.data()));
  }
  return words;
}

void Driver::read(const Column& column, std::uint8_t* values) {
  seconds_ += session_->finish();
  backend_.read(column, values, nullptr);
}

SortedColumns Driver::sort(const Column& keys,
                           const std::optional<Column>& payload,
                           bool descending) {
  check_interrupt();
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
