#include "core/strings.h"

#include "core/host_column.h"

namespace vc {

StringsPtr make_strings(HostStrings host, std::uint64_t longest, bool is_sorted) {
  return std::make_shared<const Strings>(
      Strings{.bytes = make_host_column(Type::UInt8, host.size, host.bytes),
              .begins = make_host_column(Type::Int64, host.count, host.begins),
              .ends = make_host_column(Type::Int64, host.count, host.ends),
              .longest = longest,
              .is_sorted = is_sorted,
              .host = std::make_shared<const HostStrings>(std::move(host))});
}

StringsPtr make_sorted_strings(std::span<const std::string_view> sorted) {
  static constexpr std::string_view kEmpty;
  sorted = sorted.empty() ? std::span(&kEmpty, 1) : sorted;
  HostStrings host{.count = sorted.size(), .begins = allocate_host_buffer(8 * (sorted.size() + 1))};
  host.ends = HostBuffer(host.begins, host.begins.get() + 8);
  std::uint64_t longest = 0;
  store_element(host.begins.get(), 0, host.size);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    longest = std::max<std::uint64_t>(longest, sorted[i].size());
    store_element(host.ends.get(), i, host.size += sorted[i].size());
  }
  std::uint8_t* next = (host.bytes = allocate_host_buffer(host.size)).get();
  for (const std::string_view text : sorted) {
    next = std::ranges::copy(text, next).out;
  }
  return make_strings(std::move(host), longest, true);
}

Type code_type(std::uint64_t count) {
  for (const Type type : {Type::UInt8, Type::UInt16, Type::UInt32}) {
    if (count - 1 <= full_range(type).span()) {
      return type;
    }
  }
  return Type::Int64;
}

}  // namespace vc
