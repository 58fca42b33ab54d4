#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/table.h"
#include "exec/driver.h"

namespace vc {

// The text of explain: a paragraph for each step, in the order in which they run.
class Explanation {
 public:
  Explanation(std::string_view device, bool is_measured);

  static std::string line(std::string_view verb, std::string_view detail);
  void add(const StepReport& step, std::span<const std::string> lines, std::string_view last_line);

  void add_heading(std::string_view heading);
  [[nodiscard]] std::string text() const;

 private:
  std::string_view device_;
  bool is_measured_;
  int steps_ = 0;
  std::string text_;
};

// Their types, with the width at which each is stored if that is narrower.
std::string describe_column(const Column& column, const Tuning& tuning);
std::string describe_field(const Field& field, const Column& column, const Tuning& tuning);
std::string describe_columns(std::span<const Column> columns, const Tuning& tuning);

}  // namespace vc
