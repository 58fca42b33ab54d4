#include "gpu/index.h"

#include "gpu/device_column.h"
#include "gpu/flag.h"
#include "gpu/row_kernel.h"
#include "gpu/row_writer.h"

namespace vc::gpu {
namespace {

std::string write_kernel(const RowShape& shape) {
  RowWriter produce(shape);
  produce.apply_filters();
  produce.compute_results();
  produce.line("EACH(keys[r][0] = {});", produce.row_as(shape.results[0], Form::U64));
  produce.line("EACH(values[r] = {});",
               shape.results.size() > 1 ? produce.row_as(shape.results[1], Form::U64) : "0");
  return produce.as_function("produce_entries");
}

class Build final : public IndexSink {
 public:
  Build(Stream& stream,
        const Pipeline& pipeline,
        std::span<const ValueId> entry,
        const IndexLayout& layout)
      : stream_(stream), kernel_(stream, pipeline, {entry.begin(), entry.end()}), layout_(layout) {}

  void consume(const Batch& batch) override {
    allocate();
    BoundBatch bound = bind(batch, true);
    kernel_.run(bound, batch, bound.groups());
  }

  Index finish() override {
    allocate();
    const bool has_duplicates = layout_.finds_duplicates && repeats_.is_raised(stream_);
    kernel_.read_answers();
    return {.layout = layout_,
            .table = stored_plainly(layout_.table(), table_),
            .has_duplicates = has_duplicates};
  }

  std::string code(const Batch& batch) override { return stream_.source_of(described(batch)); }
  void prepare(const Batch& batch) override { stream_.prepare(described(batch)); }

 private:
  Launch described(const Batch& batch) { return kernel_.described(bind(batch, false)); }

  void allocate() {
    if (!table_) {
      stream_.reclaim();
      table_ = stream_.recorder().allocate_zeroed(layout_.bytes());
      if (layout_.finds_duplicates) {
        repeats_.clear(stream_);
      }
    }
  }

  BoundBatch bind(const Batch& batch, bool runs) {
    BoundBatch bound = kernel_.bind("index/build.comp", batch,
                                    {.most_rows = 4,
                                     .extra_cost = 16,
                                     .probes = layout_.is_hashed(),
                                     .most_slots = layout_.slots},
                                    runs);
    const unsigned record_bytes = std::max(layout_.record_bytes(), 4U);
    Launch& launch = bound.launch;
    launch.define("IS_HASHED", layout_.is_hashed() ? 1 : 0)
        .define("FINDS_DUPLICATES", layout_.finds_duplicates ? 1 : 0)
        .define("KEY_PIECES", std::max(layout_.key_bytes / 4, 1U))
        .define("VALUE_BYTES", layout_.value_bytes)
        .define("RECORD_BYTES", record_bytes)
        .define("BUCKET_RECORDS", kBucketBytes / record_bytes);
    launch.argument("slots", layout_.slots);
    launch.writes("table", table_);
    repeats_.attach(launch);
    launch.generate([shape = bound.shape] { return write_kernel(shape); });
    return bound;
  }

  Stream& stream_;
  RowKernel kernel_;
  IndexLayout layout_;
  vulkan::ArrayPtr table_;
  Flag repeats_;
};

}  // namespace

std::unique_ptr<IndexSink> open_index(Stream& stream,
                                      const Pipeline& pipeline,
                                      std::span<const ValueId> entry,
                                      const IndexLayout& layout) {
  return std::make_unique<Build>(stream, pipeline, entry, layout);
}

}  // namespace vc::gpu
