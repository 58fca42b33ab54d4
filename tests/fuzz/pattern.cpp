// Any pattern compiles or is refused, and the plain ones find what a search finds.
#include <array>

#include "fuzz.h"

using namespace test;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Context context = fuzzing_context("");
  FuzzedDataProvider input(data, size);
  const std::string_view function =
      input.PickValueInArray({"matches", "like", "contains", "starts_with", "ends_with"});
  const std::string escape = input.ConsumeBool() ? "\\" : "";
  const std::string text = input.ConsumeRandomLengthString(20);
  const std::string pattern = input.ConsumeRemainingBytesAsString();
  const Column column = string_column(context, {text});
  const std::array operands = {
      vc_column_operand(column.get()), vc_scalar_operand(vc_string(pattern.data(), pattern.size())),
      vc_scalar_operand(escape.empty() ? vc_null() : vc_string(escape.data(), 1))};
  succeeds([&] {
    const auto found = make<Column>(vc_call, context.get(), std::string(function).c_str(),
                                    operands.data(), function == "like" ? 3 : 2);
    const bool is_found = download(context, found).cells[0].integer != 0;
    require(function != "contains" || is_found == (text.find(pattern) != std::string::npos),
            "contains");
    require(function != "starts_with" || is_found == text.starts_with(pattern), "starts_with");
    require(function != "ends_with" || is_found == text.ends_with(pattern), "ends_with");
  });
  return 0;
}
