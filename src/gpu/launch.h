#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "vulkan/recorder.h"

namespace vc::gpu {

// A kernel and its arguments. The shader learns each argument's position from the same call that
// sets it, so the two cannot disagree. Names must be string literals: they become shader text.
class Launch {
 public:
  explicit Launch(const char* shader_file, std::uint64_t threads = vulkan::kWorkgroupSize);

  // A macro, which makes this another kernel.
  Launch& define(const char* name, std::uint64_t value);

  // Arguments, which the shader knows as arg_<name>. Without a name, it is ARG_<the returned slot>.
  // A null array is passed as 0.
  std::uint32_t argument(const char* name, std::uint64_t word);
  std::uint32_t reads(const char* name, const vulkan::ArrayPtr& array);
  std::uint32_t writes(const char* name, const vulkan::ArrayPtr& array);

  // Appends generated code. `write` is called only if the kernel must be compiled, and its text
  // must follow from the macros and from what was passed to add_to_key().
  void generate(std::function<std::string()> write) { generated_ = std::move(write); }
  template <typename Shape>
  void add_to_key(const std::vector<Shape>& shapes) {
    static_assert(std::has_unique_object_representations_v<Shape>, "padding would spoil the key");
    append(shapes.size());
    key_.append(reinterpret_cast<const char*>(shapes.data()), shapes.size() * sizeof(Shape));
  }

  [[nodiscard]] std::string key(const Tuning& tuning) const;
  [[nodiscard]] std::string source(const vulkan::PhysicalDevice& device,
                                   const Tuning& tuning) const;
  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
  [[nodiscard]] const std::vector<vulkan::Access>& accesses() const { return accesses_; }
  // How many words go into push constants. The rest spill into an array.
  [[nodiscard]] std::size_t pushed_words(const Tuning& tuning) const;

 private:
  void append(std::uint64_t number);
  std::uint32_t uses(const char* name, const vulkan::ArrayPtr& array, bool writes);
  [[nodiscard]] bool is_paged(const Tuning& tuning) const;

  const char* shader_file_;
  std::string key_;
  std::vector<std::pair<const char*, std::uint64_t>> macros_;
  std::vector<const char*> names_;
  std::vector<std::uint64_t> words_;
  std::vector<vulkan::Access> accesses_;
  std::function<std::string()> generated_;
};

}  // namespace vc::gpu
