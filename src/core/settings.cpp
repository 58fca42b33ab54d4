#include "core/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <vector>

#include "core/column.h"
#include "core/error.h"

namespace vc {
namespace {

struct FeatureName {
  std::string_view name;
  bool OptionalFeatures::* member;
};

constexpr std::array<FeatureName, 4> kFeatures = {{
    {"f64", &OptionalFeatures::f64},
    {"atomic64", &OptionalFeatures::atomic64},
    {"subgroups", &OptionalFeatures::subgroups},
    {"host_import", &OptionalFeatures::host_import},
}};

// Every value is a power of two, or 0 where `min` allows it.
struct Knob {
  std::string_view name;
  std::uint64_t Tuning::* member;
  std::uint64_t min;
  std::uint64_t max;
};

constexpr std::array<Knob, 24> kKnobs = {{
    {"page_bytes", &Tuning::page_bytes, 1024, 1U << 30},
    {"shared_bytes", &Tuning::shared_bytes, 16 << 10, 32 << 10},
    {"push_bytes", &Tuning::push_bytes, 128, 256},
    {"batch_rows", &Tuning::batch_rows, 32, 1U << 29},
    {"thread_rows", &Tuning::thread_rows, 2, 32},
    {"narrow", &Tuning::narrow, 0, 1},
    {"optimize", &Tuning::optimize, 0, 1},
    {"look_back_spins", &Tuning::look_back_spins, 0, 256},
    {"many_rows", &Tuning::many_rows, 1024, kMaxRows},
    {"most_compacted", &Tuning::most_compacted, 1, 16},
    {"tile_bytes", &Tuning::tile_bytes, 512, 1U << 20},
    {"task_rows", &Tuning::task_rows, 64, 1U << 20},
    {"select_rows", &Tuning::select_rows, 16, kMaxRows},
    {"group_strategy", &Tuning::group_strategy, 0, 4},
    {"join_strategy", &Tuning::join_strategy, 0, 2},
    {"guess_groups", &Tuning::guess_groups, 0, 1U << 30},
    {"zero_hash", &Tuning::zero_hash, 0, 1},
    {"wide_rows", &Tuning::wide_rows, 0, 1},
    {"few_strings", &Tuning::few_strings, 0, 1U << 20},
    {"piece_bytes", &Tuning::piece_bytes, 8, 16 << 10},
    {"stream_bytes", &Tuning::stream_bytes, 1, 1U << 30},
    {"pools", &Tuning::pools, 0, 1},
    {"most_kernels", &Tuning::most_kernels, 1, 1024},
    {"compilers", &Tuning::compilers, 0, 64},
}};

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  for (std::size_t begin = list.find_first_not_of(", "); begin != std::string_view::npos;) {
    const std::size_t end = list.find_first_of(", ", begin);
    items.push_back(list.substr(begin, end - begin));
    begin = list.find_first_not_of(", ", end);
  }
  return items;
}

template <typename Entry, std::size_t Count>
const Entry& find_named(const std::array<Entry, Count>& entries,
                        std::string_view name,
                        std::string_view what) {
  std::vector<std::string_view> known;
  for (const Entry& entry : entries) {
    if (entry.name == name) {
      return entry;
    }
    known.push_back(entry.name);
  }
  fail(ErrorKind::InvalidArgument, "unknown {} '{}'; choose from {}", what, name,
       fmt::join(known, ", "));
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path find_cache_directory() {
  if (const char* chosen = std::getenv("VC_CACHE_DIR")) {
    return chosen;
  }
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", ""), {"LOCALAPPDATA", ""}, {"HOME", ".cache"}}) {
    if (!environment(variable).empty()) {
      return std::filesystem::path(environment(variable)) / below / "vulkan-columnar";
    }
  }
  return {};
}

}  // namespace

void OptionalFeatures::disable(std::string_view names) {
  for (const std::string_view name : split_list(names)) {
    this->*find_named(kFeatures, name, "feature").member = false;
  }
}

std::string OptionalFeatures::to_string() const {
  std::vector<std::string_view> names;
  for (const FeatureName& feature : kFeatures) {
    if (this->*feature.member) {
      names.push_back(feature.name);
    }
  }
  return fmt::format("{}", fmt::join(names, ","));
}

void Tuning::apply(std::string_view assignments) {
  for (const std::string_view item : split_list(assignments)) {
    const Knob& knob = find_named(kKnobs, item.substr(0, item.find('=')), "tuning setting");
    const char* end = item.data() + item.size();
    std::uint64_t value = 0;
    const auto parsed =
        std::from_chars(item.data() + std::min(item.size(), knob.name.size() + 1), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || std::popcount(value) > 1 ||
        value < knob.min || value > knob.max) {
      fail(ErrorKind::InvalidArgument, "bad tuning '{}': {} takes a power of two from {} to {}",
           item, knob.name, knob.min, knob.max);
    }
    this->*knob.member = value;
  }
}

Settings Settings::from_environment() {
  Settings settings;
  if (!environment("VC_DEVICE").empty()) {
    settings.device = environment("VC_DEVICE");
  }
  settings.features.disable(environment("VC_DISABLE"));
  settings.tuning.apply(environment("VC_TUNING"));
  settings.cache_directory = find_cache_directory();
  return settings;
}

}  // namespace vc
