#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace vc {

// Device features that are used where present and can be switched off.
struct OptionalFeatures {
  bool f64 = true;
  bool atomic64 = true;
  bool subgroups = true;
  bool host_import = true;

  // Switches off the features in a comma-separated list of names.
  void disable(std::string_view names);
  // The names of those that are on.
  [[nodiscard]] std::string to_string() const;
};

// How rows with equal keys find each other.
enum class Strategy : std::uint8_t { Array = 1, Hash = 2, Sort = 4 };

// Sizes and strategies that never change a result. Tests set hostile ones, so that small inputs
// take the paths of huge inputs and of weak devices.
struct Tuning {
  std::uint64_t page_bytes = std::uint64_t{1} << 30;  // The device's limits may lower these three.
  std::uint64_t shared_bytes = 48 << 10;
  std::uint64_t push_bytes = 256;
  std::uint64_t batch_rows = std::uint64_t{1} << 27;
  std::uint64_t thread_rows = 32;       // The most that one GPU thread holds. Fewer compile faster.
  std::uint64_t narrow = 1;             // 0 stores and computes at the logical width.
  std::uint64_t optimize = 1;           // 0 runs plans as written.
  std::uint64_t look_back_spins = 64;   // 0 recounts the previous span instead of waiting for it.
  std::uint64_t many_rows = 1 << 22;    // From here on a sample or a count is worth a wait.
  std::uint64_t most_compacted = 2;     // A GPU's filter with more outputs lists its rows first.
  std::uint64_t tile_bytes = 16 << 10;  // On the CPU: the size of a tile's widest array.
  std::uint64_t task_rows = 1 << 16;    // And the rows that a thread takes at a time.
  std::uint64_t select_rows = 1 << 14;  // From here on top-k and quantiles select, and do not sort.
  std::uint64_t group_strategy = 0;     // A Strategy to use wherever it can be, or 0.
  std::uint64_t join_strategy = 0;
  std::uint64_t guess_groups = 0;  // Stands in for the estimate of the groups, unless it is 0.
  std::uint64_t zero_hash = 0;     // 1 makes all keys collide.
  std::uint64_t wide_rows = 0;     // 1 holds row numbers as for more than 2^32 rows.
  std::uint64_t few_strings =
      1 << 16;  // So many distinct strings always become sorted codes; 0 for none ever.
  std::uint64_t piece_bytes = 16 << 10;  // Threads share the work on a longer string.
  std::uint64_t stream_bytes = 1 << 29;  // So much of an Arrow stream is read at a time.
  std::uint64_t pools = 1;               // 0 returns a device's freed memory to its driver at once.
  std::uint64_t most_kernels = 1024;     // That are kept in memory.
  std::uint64_t compilers =
      0;  // Kernels that compile at once. 0 is the threads, or 1 on a software driver.

  // Applies a comma-separated list of name=value.
  void apply(std::string_view assignments);
};

struct Settings {
  std::string device = "auto";
  std::uint64_t memory_limit = 0;  // 0 for the device's own.
  unsigned threads = 0;            // 0 for one a core.
  OptionalFeatures features;
  Tuning tuning;
  std::filesystem::path cache_directory;  // Empty for no cache on disk.

  // The second is the name that the back end reports.
  [[nodiscard]] bool wants_cpu() const { return device == "cpu" || device == "CPU"; }

  // The defaults, as changed by VC_DEVICE, VC_DISABLE, VC_TUNING and VC_CACHE_DIR.
  static Settings from_environment();
};

}  // namespace vc
