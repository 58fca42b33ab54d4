#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/at_exit.h"
#include "exec/rehearsal.h"
#include "ops/backend.h"

namespace vc {

struct RunOptions {
  bool computes = true;    // False only describes: results have their bounds and no storage.
  bool timed = false;      // Measures the device's time.
  bool reports = false;    // Keeps a StepReport for each step.
  bool with_code = false;  // And the code in it.
  std::function<bool()> should_stop{};
};

struct StepReport {
  std::string strategy;  // Empty for a pipeline.
  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
  double seconds = 0;
  std::string code{};
};

// The rows that enter a pipeline: [begin, end) of the inputs that it loads.
struct Source {
  std::vector<Column> inputs;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t rows() const { return end - begin; }
};

// Runs the steps of one query: feeds batches through pipelines, sizes their outputs, and turns a
// failed check into an error that shows the value.
class Driver {
 public:
  Driver(Backend& backend, const RunOptions& options);

  // Gives the result of `query`, which may also be given other drivers, to rehearse it.
  template <typename Query>
  auto perform(const Query& query) {
    outcomes_.clear();
    session_->before_compiling([&] { rehearse_rest(query); });
    const AtExit forget([&] { session_->before_compiling(nullptr); });
    return query(*this);
  }

  [[nodiscard]] const RunOptions& options() const { return options_; }
  [[nodiscard]] const Tuning& tuning() const { return backend_.tuning(); }
  [[nodiscard]] GroupAbilities group_abilities() const { return session_->group_abilities(); }
  [[nodiscard]] std::size_t most_compacted() const { return session_->most_compacted(); }
  Column make_resident(const Column& column);
  // The column in memory of its own, if it may be a view of someone's buffers.
  Column unborrowed(const Column& column);
  void check_interrupt() const;
  // As a Session's. A query that is only described has room for everything.
  std::optional<std::uint64_t> room_for_parts(std::uint64_t bytes) {
    return options_.computes ? session_->room_for_parts(bytes) : std::nullopt;
  }
  Column set_aside(const Column& column) { return session_->set_aside(make_resident(column)); }
  Column bring_back(const Column& column) { return session_->bring_back(column); }

  // At least one output, and at most kMaxPipelineOutputs.
  std::vector<Column> collect(const Pipeline& pipeline,
                              std::span<const ValueId> outputs,
                              const Source& source);
  std::vector<State> reduce(const Pipeline& pipeline,
                            std::span<const Accumulator> accumulators,
                            const Source& source);
  // How many rows pass the filters, of which there is at least one.
  std::uint64_t count(const Pipeline& pipeline, const Source& source);
  // Nothing if a hash table ran out of room.
  std::optional<Column> group(const Pipeline& pipeline,
                              const GroupLayout& layout,
                              const Source& source);
  Index index(const Pipeline& pipeline,
              std::span<const ValueId> entry,
              const IndexLayout& layout,
              const Source& source);
  SortedColumns sort(const Column& keys, const std::optional<Column>& payload, bool descending);
  Column running_total(const Column& column, Type type, const Range& range);
  // At least one part, and all of one type.
  Column concat(std::span<const Column> parts);
  void read(const Column& column, std::uint8_t* values);
  // A small column of 64-bit values, on the host. Zeros if it is only being described.
  std::vector<std::uint64_t> read_words(const Column& column);

  // The steps since the last call.
  std::vector<StepReport> take_reports() { return std::move(reports_); }
  // Waits for all work, and returns the device's time if it was measured.
  double finish();

 private:
  void rehearse_rest(const std::function<void(Driver&)>& query);
  template <typename Result>
  Result finish(Sink<Result>& sink);
  template <typename Result>
  void feed(Sink<Result>& sink, const Source& source);
  template <typename Result>
  Result run(Sink<Result>& sink, const Program& program, const Source& source);
  [[noreturn]] void explain_failure(const CheckFailure& failure,
                                    const Program& program,
                                    const Source& source);
  [[nodiscard]] std::uint64_t free_bytes() const;
  void require_room(std::uint64_t rows, std::uint64_t bytes);
  template <typename Result>
  void report(Sink<Result>& sink, const Source& source, std::uint64_t rows_out);
  void report(StepReport step);

  Backend& backend_;
  RunOptions options_;
  std::unique_ptr<Session> session_;
  std::vector<StepReport> reports_;
  std::vector<Outcome> outcomes_;
  double seconds_ = 0;
};

// The value of a column of one row.
Scalar read_scalar(Backend& backend, const Column& column);

}  // namespace vc
