#include "gpu/group.h"

#include <fmt/ranges.h>

#include "gpu/device_column.h"
#include "gpu/flag.h"
#include "gpu/group_front.h"
#include "gpu/row_kernel.h"
#include "gpu/row_writer.h"

namespace vc::gpu {
namespace {

std::string write_kernel(const RowShape& shape, const std::vector<CellShape>& cells) {
  RowWriter produce(shape);
  produce.apply_filters();
  produce.compute_results();
  const std::size_t keys = shape.results.size() - cells.size();
  for (std::size_t i = 0; i < shape.results.size(); ++i) {
    produce.line("EACH({}[r][{}] = {});", i < keys ? "keys" : "inputs", i < keys ? i : i - keys,
                 produce.row_as(shape.results[i], Form::U64));
  }
  std::string cases;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto [kind, bytes, offset, words, place] = cells[i];
    cases += fmt::format("c == {} ? Cell({}, {}, {}, {}, {})\n       : ", i, kind, bytes, offset,
                         words, place);
  }
  return fmt::format("Cell cell(uint c) {{\n  return {}Cell(0, 0, 0, 0, 0);\n}}\n\n{}", cases,
                     produce.as_function("produce_rows"));
}

class Group final : public GroupSink {
 public:
  Group(Stream& stream, const Pipeline& pipeline, const GroupLayout& layout)
      : stream_(stream),
        kernel_(stream, pipeline, layout.values()),
        layout_(layout),
        front_(pipeline.program, layout, stream.device(), stream.tuning()) {}

  void consume(const Batch& batch) override {
    allocate();
    BoundBatch bound = bind(batch, true);
    kernel_.run(bound, batch, workgroups(bound));
  }

  std::optional<Column> finish() override {
    allocate();
    const bool is_full = layout_.is_hashed && full_.is_raised(stream_);
    kernel_.read_answers();
    return is_full ? std::nullopt : std::optional(stored_plainly(layout_.table(), table_));
  }

  std::string code(const Batch& batch) override { return stream_.source_of(described(batch)); }
  void prepare(const Batch& batch) override { stream_.prepare(described(batch)); }

 private:
  Launch described(const Batch& batch) { return kernel_.described(bind(batch, false)); }

  void allocate() {
    if (!table_) {
      stream_.reclaim();
      table_ = stream_.recorder().allocate_zeroed(layout_.table().rows * sizeof(std::uint64_t));
      if (layout_.is_hashed) {
        full_.clear(stream_);
      }
    }
  }

  // Each clears and flushes its shared memory, so they are few. Only software drivers cut loops.
  [[nodiscard]] std::uint64_t workgroups(const BoundBatch& bound) const {
    const std::uint64_t most_rows = GroupFront::kMostRows / bound.threads / bound.thread_rows;
    const std::uint64_t most_tiles =
        stream_.device().is_software() ? std::min(most_rows, bound.most_tiles) : most_rows;
    const std::uint64_t preferred =
        front_.is_cache() ? 4096 : std::uint64_t{2048} * vulkan::kWorkgroupSize / bound.threads;
    return std::max(std::min(bound.groups(), preferred), ceil_div(bound.groups(), most_tiles));
  }

  BoundBatch bind(const Batch& batch, bool runs) {
    const auto cells = static_cast<unsigned>(layout_.cells.size());
    BoundBatch bound = kernel_.bind("group/group.comp", batch,
                                    {.threads = front_.threads(),
                                     .pack_bytes = 32,
                                     .most_rows = 8,
                                     .extra_cost = 8 + (8 * cells) + (8 * layout_.key_words()),
                                     .probes = layout_.is_hashed,
                                     .most_slots = layout_.slots},
                                    runs);
    Launch& launch = bound.launch;
    front_.define(launch);
    launch.define("CELL_ADD", static_cast<unsigned>(CellKind::Add))
        .define("CELL_ANY", static_cast<unsigned>(CellKind::Any))
        .define("CELL_MAX", static_cast<unsigned>(CellKind::Max))
        .define("HAS_ATOMIC64", stream_.device().features.atomic64 ? 1 : 0)
        .define("IS_HASHED", layout_.is_hashed ? 1 : 0)
        .define("KEY_PIECES", 2 * layout_.keys.size())
        .define("RECORD_BYTES", sizeof(std::uint64_t) * layout_.record_words)
        .define("BUCKET_RECORDS", 1)
        .define("FIRST_ADDED_WORD", layout_.key_words())
        .define("ADDED_WORDS", layout_.added_words);
    launch.argument("groups", workgroups(bound));
    launch.argument("slots", layout_.slots);
    launch.argument("most_probes", layout_.most_probes);
    launch.writes("table", table_);
    full_.attach(launch);
    launch.generate([shape = bound.shape, this] { return write_kernel(shape, front_.cells()); });
    return bound;
  }

  Stream& stream_;
  RowKernel kernel_;
  const GroupLayout& layout_;
  GroupFront front_;
  vulkan::ArrayPtr table_;
  Flag full_;
};

}  // namespace

GroupAbilities group_abilities(const vulkan::PhysicalDevice& device) {
  return {.has_wide_max = device.features.atomic64, .splits_keys = true, .rows_a_hashed_group = 4};
}

std::unique_ptr<GroupSink> open_group(Stream& stream,
                                      const Pipeline& pipeline,
                                      const GroupLayout& layout) {
  return std::make_unique<Group>(stream, pipeline, layout);
}

}  // namespace vc::gpu
