#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "gpu/row_shape.h"
#include "gpu/stream.h"

namespace vc::gpu {

// What a sink allows in the division of rows among threads. See shaders/lib/rows.glsl.
struct TilingLimits {
  std::uint64_t threads = vulkan::kWorkgroupSize;
  unsigned widest_store = 0;  // Bytes a row of the widest column that it writes in packs.
  unsigned pack_bytes = 16;   // Of the widest column: 16, or 32 if the sink stores no packs.
  unsigned most_packs = 1;
  unsigned most_rows = 16;
  unsigned extra_cost = 0;  // Its own work a row, where an integer addition is 1.
  bool adds_floats = false;
  bool counts_rows = false;
  bool probes = false;  // Whether it searches a hash table, for as long as the data makes it.
  std::uint64_t most_slots = 0;  // Of its table.
};

// One batch's launch of a generated kernel, before the sink has added its part.
struct BoundBatch {
  Launch launch;
  RowShape shape{};
  std::uint64_t rows = 0;  // From the origin, which may lie before the batch's first row.
  std::uint64_t threads = 0;
  unsigned thread_rows = 0;
  unsigned unrollable_tiles = 0;  // How many copies of the row code a kernel can afford.
  // How many tiles one subgroup may take, within every driver's limit on loop iterations.
  std::uint64_t most_tiles = 0;
  vulkan::ArrayPtr answer{};  // See shaders/lib/status.glsl. Null if the kernel has nothing to say.

  // With one tile for each subgroup.
  [[nodiscard]] std::uint64_t groups() const { return ceil_div(rows, thread_rows * threads); }
};

// What the sinks share: binding a batch to a generated kernel, and the blocks through which
// the device answers.
class RowKernel {
 public:
  RowKernel(Stream& stream, const Pipeline& pipeline, std::vector<ValueId> results)
      : stream_(stream), pipeline_(pipeline), results_(std::move(results)) {}

  // With `runs` false nothing is allocated, and the launch serves only for its source.
  BoundBatch bind(const char* shader_file,
                  const Batch& batch,
                  const TilingLimits& limits,
                  bool runs);

  // The 32-bit words of a status block before those that the sink may ask for.
  static std::uint64_t status_words(const BoundBatch& bound);
  // Gives the launch its zeroed status block, if it runs and has checks or words of the sink's.
  vulkan::ArrayPtr attach_status(BoundBatch& bound, std::uint64_t sink_words, bool runs);
  // Call after the batch's last dispatch.
  void expect_answer(const BoundBatch& bound, const Batch& batch, const vulkan::ArrayPtr& status);

  // All of those steps, for a sink with one dispatch a batch and no status of its own.
  void run(BoundBatch& bound, const Batch& batch, std::uint64_t groups);
  Launch described(BoundBatch bound);

  // Waits if any answer is expected, and throws what it reports. Returns the last one's row count.
  std::uint64_t read_answers();

 private:
  struct Answer {
    std::uint64_t origin;
    vulkan::ArrayPtr block;
  };

  Stream& stream_;
  Pipeline pipeline_;
  std::vector<ValueId> results_;
  std::map<std::uint32_t, vulkan::ArrayPtr> sets_;
  std::vector<std::uint32_t> checks_;
  std::vector<Answer> answers_;
};

}  // namespace vc::gpu
