#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/row_shape.h"

namespace vc::gpu {

// Writes the body of one GLSL function, as calls into the library under shaders/lib. Instruction n
// becomes the variable vn, and vn_valid if it is nullable.
class RowWriter {
 public:
  explicit RowWriter(const RowShape& shape) : shape_(shape), written_(shape.instructions.size()) {}

  // Each writes only what this function has not computed yet.
  void apply_filters();
  void compute_results();

  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    body_ += "  " + fmt::format(format, std::forward<Args>(args)...) + "\n";
  }
  [[nodiscard]] std::string as_function(std::string_view name) const;

  // Expressions for row r of an instruction's value: as it is, in another integer form, and as
  // bits.
  [[nodiscard]] std::string row(std::uint32_t id) const;
  [[nodiscard]] std::string row_as(std::uint32_t id, Form form) const;
  [[nodiscard]] std::string row_bits(std::uint32_t id) const;
  // Masks of the rows where it is valid, and where it is valid and true.
  [[nodiscard]] std::string valid(std::uint32_t id) const;
  [[nodiscard]] std::string is_true(std::uint32_t id) const;

 private:
  [[nodiscard]] const Instruction& at(std::uint32_t id) const { return shape_.instructions[id]; }
  void compute(std::uint32_t root);
  void write(std::uint32_t id);
  void write_load(std::uint32_t id);
  void write_fetch(std::uint32_t id);
  void write_lookup(std::uint32_t id);
  void write_search(std::uint32_t id);
  void write_bytes(std::uint32_t id);
  void write_convert(std::uint32_t id);
  void write_call(std::uint32_t id);
  void write_choice(std::uint32_t id,
                    const std::string& takes_first,
                    std::uint32_t first,
                    std::uint32_t second);
  void write_scalar_call(std::uint32_t id);
  void copy(std::uint32_t id, std::uint32_t source);
  void define_rows(std::uint32_t id, const std::string& row_value);
  void define_keys(std::uint32_t id);
  void define_mask(std::uint32_t id, const std::string& mask);
  void define_validity(std::uint32_t id, const std::string& mask);

  const RowShape& shape_;
  std::vector<bool> written_;
  std::string body_;
};

}  // namespace vc::gpu
