#include "gpu/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ops/hash.h"

namespace vc::gpu {

Launch::Launch(const char* shader_file, std::uint64_t threads) : shader_file_(shader_file) {
  // Growing these one by one would be a tenth of a small operation's time.
  key_.reserve(1024);
  macros_.reserve(32);
  names_.reserve(32);
  words_.reserve(32);
  accesses_.reserve(8);
  key_ = shader_file;
  define("WORKGROUP", threads);
}

void Launch::append(std::uint64_t number) {
  key_.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

Launch& Launch::define(const char* name, std::uint64_t value) {
  macros_.emplace_back(name, value);
  // A literal's address stands for its text, since keys never leave the process.
  append(reinterpret_cast<std::uintptr_t>(name));
  append(value);
  return *this;
}

std::uint32_t Launch::argument(const char* name, std::uint64_t word) {
  names_.push_back(name);
  words_.push_back(word);
  append(reinterpret_cast<std::uintptr_t>(name));
  return static_cast<std::uint32_t>(words_.size() - 1);
}

std::uint32_t Launch::uses(const char* name, const vulkan::ArrayPtr& array, bool writes) {
  if (array) {
    accesses_.push_back({.array = array, .writes = writes});
  }
  return argument(name, array ? array->handle() : 0);
}

std::uint32_t Launch::reads(const char* name, const vulkan::ArrayPtr& array) {
  return uses(name, array, false);
}

std::uint32_t Launch::writes(const char* name, const vulkan::ArrayPtr& array) {
  return uses(name, array, true);
}

std::size_t Launch::pushed_words(const Tuning& tuning) const {
  const std::size_t room = tuning.push_bytes / sizeof(std::uint64_t);
  return words_.size() <= room ? words_.size() : room - 1;
}

bool Launch::is_paged(const Tuning& tuning) const {
  return (words_.size() - pushed_words(tuning)) * sizeof(std::uint64_t) > tuning.page_bytes ||
         std::ranges::any_of(accesses_,
                             [](const auto& access) { return access.array->is_paged(); });
}

std::string Launch::key(const Tuning& tuning) const {
  return key_ + (is_paged(tuning) ? 'P' : '1');
}

std::string Launch::source(const vulkan::PhysicalDevice& device, const Tuning& tuning) const {
  const std::size_t pushed = pushed_words(tuning);
  std::string text =
      "#version 460\n#extension GL_GOOGLE_include_directive : require\n"
      "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require\n";
  const auto add_macro = [&](std::string_view name, std::uint64_t value) {
    text += fmt::format("#define {} {}{}\n", name, value, value >> 31 != 0 ? "ul" : "");
  };
  add_macro("SUBGROUP_SIZE", device.features.subgroups ? device.subgroup_size : 0);
  add_macro("HAS_F64", device.features.f64 ? 1 : 0);
  add_macro("FIRST_MIXER", kFirstMixer);
  add_macro("SECOND_MIXER", kSecondMixer);
  add_macro("ZERO_HASH", tuning.zero_hash);
  add_macro("PAGED", is_paged(tuning) ? 1 : 0);
  add_macro("PAGE_SHIFT", std::countr_zero(tuning.page_bytes));
  add_macro("PUSH_WORDS", pushed < words_.size() ? pushed + 1 : pushed);
  for (const auto& [name, value] : macros_) {
    add_macro(name, value);
  }
  for (std::size_t slot = 0; slot < names_.size(); ++slot) {
    text += names_[slot] != nullptr ? fmt::format("#define arg_{} ", names_[slot])
                                    : fmt::format("#define ARG_{} ", slot);
    text += slot < pushed ? fmt::format("push.words[{}]\n", slot)
                          : fmt::format("spilled_argument({})\n", slot - pushed);
  }
  text += fmt::format("#include \"{}\"\n", shader_file_);
  return generated_ ? text + "\n" + generated_() : text;
}

}  // namespace vc::gpu
