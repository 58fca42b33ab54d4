#include "plan/explanation.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/encoding.h"
#include "core/strings.h"

namespace vc {

Explanation::Explanation(std::string_view device, bool is_measured)
    : device_(device), is_measured_(is_measured) {}

std::string Explanation::line(std::string_view verb, std::string_view detail) {
  return fmt::format("  {:<8}{}\n", verb, detail);
}

void Explanation::add(const StepReport& step,
                      std::span<const std::string> lines,
                      std::string_view last_line) {
  ++steps_;
  text_ += fmt::format(
      "{}. {} over {}{} row{}", steps_, step.strategy.empty() ? "pipeline" : step.strategy + ",",
      is_measured_ || steps_ == 1 ? "" : "at most ", step.rows_in, step.rows_in == 1 ? "" : "s");
  if (is_measured_) {
    text_ += fmt::format(", giving {} in {:.3f} ms", step.rows_out, step.seconds * 1e3);
  }
  text_ += fmt::format("\n{}{}", fmt::join(lines, ""), last_line);
  if (!step.code.empty()) {
    text_ += fmt::format("\n{}\n", step.code);
  }
}

void Explanation::add_heading(std::string_view heading) {
  text_ += fmt::format("{}:\n", heading);
}

std::string Explanation::text() const {
  return fmt::format(
      "on {}\n{}", device_,
      text_.empty() ? "nothing to run: the result shares its input's columns\n" : text_);
}

std::string describe_column(const Column& column, const Tuning& tuning) {
  const Encoding encoding = Encoding::chosen(column.type, column.statistics.range, tuning);
  return fmt::format(
      "{}{}{}{}", column.type, column.statistics.may_have_nulls ? "?" : "",
      encoding.is_narrow(column.type) ? fmt::format(" in {} bits", 8 * encoding.width) : "",
      column.storage && column.storage->is_spilled() ? " on the host" : "");
}

std::string describe_field(const Field& field, const Column& column, const Tuning& tuning) {
  std::string meaning = field.type.is_primitive()
                            ? ""
                            : fmt::format("{}{} as ", field.type, column.high ? ", two words" : "");
  if (column.strings) {
    meaning += fmt::format("codes of {} {}strings, ", column.strings->count(),
                           column.strings->is_sorted ? "sorted " : "");
  }
  return fmt::format("{}: {}{}", field.name, meaning, describe_column(column, tuning));
}

std::string describe_columns(std::span<const Column> columns, const Tuning& tuning) {
  std::vector<std::string> parts(columns.size());
  std::ranges::transform(columns, parts.begin(),
                         [&](const Column& column) { return describe_column(column, tuning); });
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace vc
