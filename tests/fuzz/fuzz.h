// What the fuzzers share. They use the CPU back end, where ASan sees every read.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>

#include "support/library.h"

namespace test {

inline void require(bool holds, const char* complaint) {
  if (!holds) {
    std::fputs(complaint, stderr);
    std::abort();
  }
}

// Any refusal will do, unless it blames the library. Returns whether there was none.
template <typename Action>
bool succeeds(const Action& action) {
  try {
    action();
    return true;
  } catch (const Refusal& refusal) {
    require(refusal.status != VC_ERROR_INTERNAL && *refusal.what() != '\0', refusal.what());
    return false;
  }
}

inline Context fuzzing_context(const char* tuning) {
  return open_context({.device = "cpu", .memory_limit = 4 << 20, .tuning = tuning, .threads = 1});
}

inline Column string_column(const Context& context, const std::vector<std::string>& texts) {
  std::string bytes;
  std::vector<std::int64_t> offsets = {0};
  for (const std::string& text : texts) {
    offsets.push_back(std::ssize(bytes += text));
  }
  return make<Column>(vc_create_strings, context.get(), VC_STRING, texts.size(), offsets.data(),
                      bytes.data(), nullptr);
}

}  // namespace test
