#include "exec/rehearsal.h"

#include <cmath>

namespace vc {
namespace {

// Guesses build on each other, and a planner's loop may never end on them.
constexpr std::size_t kMostGuesses = 24;
// Nothing can interrupt a rehearsal, and a cross join may have billions.
constexpr std::uint64_t kMostBatches = 1024;

// Tells columns apart, as real storage does.
class Absent final : public Storage {
 public:
  [[nodiscard]] std::uint64_t bytes() const override { return 0; }
};

Column absent(Column column) {
  column.storage = std::make_shared<Absent>();
  return column;
}

template <typename Result>
class RehearsedSink final : public Sink<Result> {
 public:
  // `result` gets the number of rows that went in.
  RehearsedSink(std::unique_ptr<Sink<Result>> sink, std::function<Result(std::uint64_t)> result)
      : sink_(std::move(sink)), result_(std::move(result)) {}

  void consume(const Batch& batch) override {
    if (++batches_ > kMostBatches) {
      throw EndOfRehearsal();
    }
    if (batches_ == 1) {
      sink_->prepare(batch);
    }
    rows_ += batch.end - batch.begin;
  }
  Result finish() override { return result_(rows_); }
  std::string code(const Batch& batch) override { return sink_->code(batch); }

 private:
  std::unique_ptr<Sink<Result>> sink_;
  std::function<Result(std::uint64_t)> result_;
  std::uint64_t rows_ = 0;
  std::uint64_t batches_ = 0;
};

class Rehearsal final : public Session {
 public:
  Rehearsal(std::unique_ptr<Session> session, std::span<const Outcome> known, double share)
      : session_(std::move(session)), known_(known), share_(share) {}

  Column make_resident(const Column& column) override {
    return column.stored_as<Absent>() != nullptr ? column : session_->make_resident(column);
  }

  std::unique_ptr<CollectSink> open_collect(const Pipeline& pipeline,
                                            std::span<const ValueId> outputs,
                                            std::uint64_t /*capacity*/) override {
    return rehearsed(session_->open_collect(pipeline, outputs, 0), [=, this](std::uint64_t rows) {
      const Outcome outcome = next({.rows = live_among(pipeline, rows)});
      std::vector<Column> columns;
      for (const ValueId id : outputs) {
        const Value& value = pipeline.program[id];
        columns.push_back(
            absent({.type = value.type, .rows = outcome.rows, .statistics = value.statistics()}));
      }
      return columns;
    });
  }

  std::unique_ptr<ReduceSink> open_reduce(const Pipeline& pipeline,
                                          std::span<const Accumulator> accumulators) override {
    return rehearsed(session_->open_reduce(pipeline, accumulators), [=, this](std::uint64_t rows) {
      Outcome guess;
      for (const Accumulator& each : accumulators) {
        const bool counts = each.kind == Accumulation::CountTrue;
        guess.states.push_back({.low = counts ? live_among(pipeline, rows) : 0});
      }
      return next(guess).states;
    });
  }

  std::unique_ptr<GroupSink> open_group(const Pipeline& pipeline,
                                        const GroupLayout& layout) override {
    return rehearsed(session_->open_group(pipeline, layout), [&](std::uint64_t) {
      return next({}).failed ? std::nullopt : std::optional(absent(layout.table()));
    });
  }

  std::unique_ptr<IndexSink> open_index(const Pipeline& pipeline,
                                        std::span<const ValueId> entry,
                                        const IndexLayout& layout) override {
    return rehearsed(session_->open_index(pipeline, entry, layout), [&](std::uint64_t) {
      return Index{
          .layout = layout, .table = absent(layout.table()), .has_duplicates = next({}).failed};
    });
  }

  Column running_total(const Column& column, const Column& result) override {
    session_->prepare_running_total(column, result);
    return absent(result);
  }

  SortedColumns sort(const Column& keys,
                     const std::optional<Column>& payload,
                     bool descending) override {
    session_->prepare_sort(keys, payload, descending);
    return {.keys = absent(keys),
            .payload = payload ? std::optional(absent(*payload)) : std::nullopt};
  }

  [[nodiscard]] std::size_t most_compacted() const override { return session_->most_compacted(); }
  [[nodiscard]] GroupAbilities group_abilities() const override {
    return session_->group_abilities();
  }
  [[nodiscard]] std::string sort_strategy(const Column& keys) const override {
    return session_->sort_strategy(keys);
  }

  std::optional<std::uint64_t> room_for_parts(std::uint64_t bytes) override {
    if (session_->room_for_parts(bytes)) {
      throw EndOfRehearsal();
    }
    return std::nullopt;
  }

  // Whoever waits means to read what was computed.
  double finish() override { throw EndOfRehearsal(); }

 private:
  template <typename Result, typename Finish>
  static std::unique_ptr<Sink<Result>> rehearsed(std::unique_ptr<Sink<Result>> sink,
                                                 Finish finish) {
    return std::make_unique<RehearsedSink<Result>>(std::move(sink), std::move(finish));
  }

  [[nodiscard]] std::uint64_t live_among(const Pipeline& pipeline, std::uint64_t rows) const {
    const double share = pipeline.filters.empty() ? 1 : share_;
    return static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(rows)));
  }

  Outcome next(const Outcome& guess) {
    const std::size_t step = steps_++;
    // With other free memory than the real run had, a rehearsal may take other steps.
    if (step < known_.size() ? known_[step].states.size() != guess.states.size()
                             : step - known_.size() == kMostGuesses) {
      throw EndOfRehearsal();
    }
    return step < known_.size() ? known_[step] : guess;
  }

  std::unique_ptr<Session> session_;
  std::span<const Outcome> known_;
  double share_;
  std::size_t steps_ = 0;
};

}  // namespace

std::unique_ptr<Session> rehearse(std::unique_ptr<Session> session,
                                  std::span<const Outcome> known,
                                  double share) {
  return std::make_unique<Rehearsal>(std::move(session), known, share);
}

}  // namespace vc
