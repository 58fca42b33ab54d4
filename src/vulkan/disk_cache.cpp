#include "vulkan/disk_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>

#include "core/numeric.h"

namespace vc::vulkan {
namespace {

namespace fs = std::filesystem;

// A file is a hash of all that follows, the count of SPIR-V words, the key, the SPIR-V and the
// driver's data.
constexpr std::size_t kHeaderBytes = 2 * sizeof(std::uint64_t);
constexpr std::string_view kExtension = ".kernel";

// Files are spread over 64 folders of at most 64, which bounds the cache without listing it all.
constexpr std::size_t kFolders = 64;
constexpr std::size_t kFilesPerFolder = 64;

std::uint64_t hash(std::string_view bytes) {
  return std::hash<std::string_view>{}(bytes);
}

std::uint64_t checksum(std::string_view file) {
  return hash(file.substr(sizeof(std::uint64_t)));
}

void remove_oldest_if_full(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator();
       entry.increment(ignored)) {
    if (entry->path().extension() == kExtension) {
      files.emplace_back(entry->last_write_time(ignored), entry->path());
    }
  }
  if (files.size() >= kFilesPerFolder) {
    fs::remove(std::ranges::min_element(files)->second, ignored);
  }
}

}  // namespace

fs::path DiskCache::path_of(std::string_view key) const {
  return directory_ / fmt::format("{:02x}", hash(key) % kFolders) /
         fmt::format("{:016x}{}", hash(key), kExtension);
}

std::optional<CompiledKernel> DiskCache::load(std::string_view key) const {
  if (directory_.empty()) {
    return std::nullopt;
  }
  std::ostringstream contents;
  contents << std::ifstream(path_of(key), std::ios::binary).rdbuf();
  const std::string file = std::move(contents).str();
  if (file.size() < kHeaderBytes + key.size() ||
      load_element<std::uint64_t>(file.data(), 0) != checksum(file) ||
      file.compare(kHeaderBytes, key.size(), key) != 0) {
    return std::nullopt;
  }
  const std::string_view body = std::string_view(file).substr(kHeaderBytes + key.size());
  const auto words = load_element<std::uint64_t>(file.data(), 1);
  if (words == 0 || words > body.size() / sizeof(std::uint32_t)) {
    return std::nullopt;
  }
  CompiledKernel kernel{.spirv = std::vector<std::uint32_t>(words),
                        .driver_data = std::string(body.substr(words * sizeof(std::uint32_t)))};
  std::memcpy(kernel.spirv.data(), body.data(), words * sizeof(std::uint32_t));
  return kernel;
}

void DiskCache::store(std::string_view key, const CompiledKernel& kernel) const {
  if (directory_.empty()) {
    return;
  }
  std::string file(kHeaderBytes, '\0');
  file += key;
  file.append(reinterpret_cast<const char*>(kernel.spirv.data()),
              kernel.spirv.size() * sizeof(std::uint32_t));
  file += kernel.driver_data;
  store_element<std::uint64_t>(file.data(), 1, kernel.spirv.size());
  store_element(file.data(), 0, checksum(file));

  const fs::path path = path_of(key);
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  remove_oldest_if_full(path.parent_path());
  // Renaming is atomic, so another process sees the whole file or none.
  const fs::path temporary =
      path.parent_path() / fmt::format("{:08x}{}", std::random_device{}(), kExtension);
  std::ofstream(temporary, std::ios::binary) << file;
  fs::rename(temporary, path, ignored);
}

}  // namespace vc::vulkan
