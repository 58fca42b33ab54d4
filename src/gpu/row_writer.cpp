#include "gpu/row_writer.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vc::gpu {
namespace {

std::string_view glsl_type(Form form) {
  constexpr std::array<std::string_view, 7> kNames = {"bool",     "int", "uint", "int64_t",
                                                      "uint64_t", "F32", "F64"};
  return kNames.at(static_cast<std::size_t>(form));
}

bool is_float(Form form) {
  return form == Form::F32 || form == Form::F64;
}

std::string from_bits(Form form, const std::string& bits) {
  return fmt::format(fmt::runtime(form == Form::F32 ? "{}(uint({}))" : "{}({})"), glsl_type(form),
                     bits);
}

std::string wrapped(const Instruction& in, const std::string& integer) {
  if (!in.wraps) {
    return fmt::format("{}({})", glsl_type(in.form), integer);
  }
  return fmt::format("wrap_{}(int({}), {})", is_unsigned(in.type) ? "unsigned" : "signed", integer,
                     8 * byte_width(in.type));
}

// A column's value from the zero-extended bits that were stored.
std::string decoded(const Instruction& in, const std::string& stored) {
  if (in.stored_width < byte_width(in.type)) {
    return fmt::format("{0}({1}) + {0}(ARG_{2})", glsl_type(in.form), stored,
                       in.slot + (in.has_validity ? 2 : 1));
  }
  if (is_signed(in.type) && in.stored_width < 4) {
    return fmt::format("wrap_signed(int({}), {})", stored, 8 * in.stored_width);
  }
  return from_bits(in.form, stored);
}

}  // namespace

void RowWriter::apply_filters() {
  for (const std::uint32_t filter : shape_.filters) {
    compute(filter);
    line("live &= {};", is_true(filter));
  }
}

void RowWriter::compute_results() {
  for (const std::uint32_t result : shape_.results) {
    compute(result);
  }
}

std::string RowWriter::as_function(std::string_view name) const {
  const auto has = [&](Op op) {
    return std::ranges::count(shape_.instructions, op, &Instruction::op) != 0;
  };
  return fmt::format("{}{}void {}() {{\n{}}}\n",
                     has(Op::Lookup) || has(Op::Search) ? "#include \"lib/lookup.glsl\"\n\n" : "",
                     has(Op::Bytes) ? "#include \"lib/bytes.glsl\"\n\n" : "", name, body_);
}

std::string RowWriter::row(std::uint32_t id) const {
  if (at(id).form == Form::Mask) {
    return fmt::format("is_set(v{}, r)", id);
  }
  return fmt::format("v{}{}", id, at(id).op == Op::Constant ? "" : "[r]");
}

std::string RowWriter::row_as(std::uint32_t id, Form form) const {
  return at(id).form == form ? row(id) : fmt::format("{}({})", glsl_type(form), row(id));
}

std::string RowWriter::row_bits(std::uint32_t id) const {
  return row(id) + (is_float(at(id).form) ? ".bits" : "");
}

std::string RowWriter::valid(std::uint32_t id) const {
  return at(id).nullable ? fmt::format("v{}_valid", id) : "~0u";
}

std::string RowWriter::is_true(std::uint32_t id) const {
  return fmt::format(fmt::runtime(at(id).nullable ? "(v{0} & v{0}_valid)" : "v{0}"), id);
}

void RowWriter::compute(std::uint32_t root) {
  // Operands come before their users, so one sweep back finds all that is needed.
  std::vector<bool> needed(root + 1);
  needed[root] = true;
  for (std::uint32_t id = root + 1; id-- > 0;) {
    for (unsigned i = 0; needed[id] && !written_[id] && i < at(id).arity; ++i) {
      needed[at(id).operands.at(i)] = true;
    }
  }
  for (std::uint32_t id = 0; id <= root; ++id) {
    if (needed[id] && !written_[id]) {
      write(id);
      written_[id] = true;
    }
  }
}

void RowWriter::write(std::uint32_t id) {
  const Instruction& in = at(id);
  const std::uint32_t first = in.operands[0];
  switch (in.op) {
    case Op::Load:
      return write_load(id);
    case Op::Fetch:
      return write_fetch(id);
    case Op::Lookup:
      return write_lookup(id);
    case Op::Search:
      return write_search(id);
    case Op::Bytes:
      return write_bytes(id);
    case Op::Call:
      return write_call(id);
    case Op::Convert:
      write_convert(id);
      return define_validity(id, valid(first));
    case Op::Constant:
      if (in.form == Form::Mask) {
        define_mask(id, fmt::format("0u - uint(ARG_{})", in.slot));
      } else {
        line("{} v{} = {};", glsl_type(in.form), id,
             from_bits(in.form, fmt::format("ARG_{}", in.slot)));
      }
      return define_validity(id, "0u");
    case Op::RowIndex:
      return define_rows(
          id, from_bits(in.form, fmt::format("ARG_{} + arg_origin + row_number(r)", in.slot)));
    case Op::InSet:
      define_rows(id, fmt::format("is_set(live, r) && in_set(ARG_{}, uint(ARG_{}), {})", in.slot,
                                  in.slot + 1, row_as(first, Form::U64)));
      return define_validity(id, valid(first));
    case Op::Check:
      line("check_rows({}, {});", in.check, is_true(in.operands[1]));
      copy(id, first);
      return define_validity(id, valid(first));
  }
}

void RowWriter::write_load(std::uint32_t id) {
  const Instruction& in = at(id);
  // One part of a concatenation may have no nulls.
  define_validity(id, in.has_validity ? fmt::format("load_bits(ARG_{})", in.slot + 1) : "~0u");
  if (in.form == Form::Mask) {
    define_mask(id, fmt::format("load_bits(ARG_{})", in.slot));
    return;
  }
  line("uint64_t stored{}[ROWS];", id);
  line("load_rows(ARG_{}, {}, stored{});", in.slot, in.stored_width, id);
  define_rows(id, decoded(in, fmt::format("stored{}[r]", id)));
}

void RowWriter::write_fetch(std::uint32_t id) {
  const Instruction& in = at(id);
  // With one condition for all rows, a driver loads from a constant's place only once.
  const bool is_uniform = at(in.operands[0]).op == Op::Constant;
  const std::string where =
      fmt::format(fmt::runtime(is_uniform ? "(live & {}) != 0, {}" : "is_set(live & {}, r), {}"),
                  valid(in.operands[0]), row_as(in.operands[0], Form::U64));
  if (in.has_validity) {
    line("uint v{}_valid = 0;", id);
    line("EACH(v{}_valid |= uint(fetch_bit(ARG_{}, {})) << r);", id, in.slot + 1, where);
  } else {
    define_validity(id, valid(in.operands[0]));
  }
  define_rows(id, in.form == Form::Mask ? fmt::format("fetch_bit(ARG_{}, {})", in.slot, where)
                                        : decoded(in, fmt::format("fetch(ARG_{}, {}, {})", in.slot,
                                                                  in.stored_width, where)));
}

void RowWriter::define_keys(std::uint32_t id) {
  line("uint64_t keys{0}[ROWS], found{0}[ROWS];", id);
  line("EACH(keys{}[r] = {});", id, row_as(at(id).operands[0], Form::U64));
}

void RowWriter::write_lookup(std::uint32_t id) {
  const Instruction& in = at(id);
  std::string call = fmt::format("look_up_bits(ARG_{}", in.slot);
  if (in.key_bytes != 0) {
    call = fmt::format("look_up_hashed(ARG_{}, ARG_{}, {}, {}", in.slot, in.slot + 1, in.key_bytes,
                       in.stored_width);
  } else if (in.stored_width != 0) {
    call = fmt::format("look_up_array(ARG_{}, {}", in.slot, in.stored_width);
  }
  define_keys(id);
  define_validity(
      id, fmt::format("{0}, live & {1}, keys{2}, found{2})", call, valid(in.operands[0]), id));
  define_rows(id, from_bits(in.form, fmt::format("found{}[r]", id)));
}

void RowWriter::write_search(std::uint32_t id) {
  const Instruction& in = at(id);
  const bool is_narrow = in.stored_width < byte_width(in.type);
  define_keys(id);
  line("search_rows(ARG_{0}, {1}, {2}, ARG_{3}, keys{4}, found{4});", in.slot, in.stored_width,
       is_narrow ? fmt::format("ARG_{}", in.slot + 1) : "0ul", in.slot + (is_narrow ? 2 : 1), id);
  define_rows(id, from_bits(in.form, fmt::format("found{}[r]", id)));
}

void RowWriter::write_bytes(std::uint32_t id) {
  const Instruction& in = at(id);
  const bool has_second =
      in.function == Function::RunAutomaton || in.function == Function::CommonPrefix;
  // A row that is not live reads nothing, and names an address that exists.
  const auto argument = [&](unsigned i, Form form) {
    return i < in.arity ? fmt::format(", is_set(live, r) ? {} : 0", row_as(in.operands.at(i), form))
                        : "";
  };
  define_rows(id,
              fmt::format("{}(fn_{}(ARG_{}{}{}{}{}))", glsl_type(in.form), info(in.function).name,
                          in.slot, has_second ? fmt::format(", ARG_{}", in.slot + 1) : "",
                          argument(0, Form::U64), argument(1, Form::U32), argument(2, Form::U64)));
}

void RowWriter::write_convert(std::uint32_t id) {
  const Instruction& in = at(id);
  const std::uint32_t source = in.operands[0];
  const Form from = at(source).form;
  if (from == in.form && !in.wraps) {
    copy(id, source);
  } else if (is_float(in.form)) {
    define_rows(id, fmt::format("to_f{}({})", 8 * byte_width(in.type),
                                from == Form::Mask ? row_as(source, Form::I32) : row(source)));
  } else {
    define_rows(id, wrapped(in, is_float(from) ? "truncated(" + row(source) + ")" : row(source)));
  }
}

void RowWriter::write_call(std::uint32_t id) {
  const auto [a, b, c] = at(id).operands;
  const std::string both_valid = fmt::format("({} & {})", valid(a), valid(b));
  switch (at(id).function) {
    case Function::And:
      // A valid false decides, whatever the other side is.
      define_mask(id, fmt::format("v{} & v{}", a, b));
      return define_validity(
          id, fmt::format("{} | ({} & ~v{}) | ({} & ~v{})", both_valid, valid(a), a, valid(b), b));
    case Function::Or:
      define_mask(id, fmt::format("v{} | v{}", a, b));
      return define_validity(id, fmt::format("{} | {} | {}", both_valid, is_true(a), is_true(b)));
    case Function::Xor:
      define_mask(id, fmt::format("v{} ^ v{}", a, b));
      return define_validity(id, both_valid);
    case Function::Not:
      define_mask(id, fmt::format("~v{}", a));
      return define_validity(id, valid(a));
    case Function::IsNull:
      return define_mask(id, "~" + valid(a));
    case Function::IsNotNull:
      return define_mask(id, valid(a));
    case Function::NullUnless:
      copy(id, a);
      return define_validity(id, fmt::format("{} & {}", valid(a), is_true(b)));
    case Function::FillNull:
      return write_choice(id, valid(a), a, b);
    case Function::IfElse:
      return write_choice(id, is_true(a), b, c);
    default:
      return write_scalar_call(id);
  }
}

void RowWriter::write_choice(std::uint32_t id,
                             const std::string& takes_first,
                             std::uint32_t first,
                             std::uint32_t second) {
  const Form form = at(id).form;
  const auto blend = [&](const std::string& a, const std::string& b) {
    return fmt::format("({0} & {1}) | (~{0} & {2})", takes_first, a, b);
  };
  if (form == Form::Mask) {
    define_mask(id, blend(fmt::format("v{}", first), fmt::format("v{}", second)));
  } else {
    define_rows(id, fmt::format("is_set({}, r) ? {} : {}", takes_first, row_as(first, form),
                                row_as(second, form)));
  }
  define_validity(id, blend(valid(first), valid(second)));
}

void RowWriter::write_scalar_call(std::uint32_t id) {
  const Instruction& in = at(id);
  // Internal functions may mix types, so each operand has the form that suits its whole type.
  const bool is_internal = info(in.function).signature == Signature::Internal;
  std::vector<std::string> operands;
  std::vector<std::string> masks;
  for (const std::uint32_t operand : std::span(in.operands).first(in.arity)) {
    const Type type = at(operand).type;
    operands.push_back(
        row_as(operand, is_internal ? form_of(type, full_range(type)) : in.operand_form));
    masks.push_back(valid(operand));
  }
  const std::string call =
      fmt::format("fn_{}({})", info(in.function).name, fmt::join(operands, ", "));
  const bool is_final =
      !has_range(in.type) || (in.form == in.operand_form && !in.wraps && !is_internal);
  define_rows(id, is_final ? call : wrapped(in, call));
  define_validity(id, fmt::format("{}", fmt::join(masks, " & ")));
}

void RowWriter::copy(std::uint32_t id, std::uint32_t source) {
  if (at(id).form == Form::Mask) {
    define_mask(id, fmt::format("v{}", source));
  } else {
    define_rows(id, row_as(source, at(id).form));
  }
}

void RowWriter::define_rows(std::uint32_t id, const std::string& row_value) {
  if (at(id).form == Form::Mask) {
    define_mask(id, "0");
    line("EACH(v{} |= {} ? 1u << r : 0u);", id, row_value);
  } else {
    line("{} v{}[ROWS];", glsl_type(at(id).form), id);
    line("EACH(v{}[r] = {});", id, row_value);
  }
}

void RowWriter::define_mask(std::uint32_t id, const std::string& mask) {
  line("uint v{} = {};", id, mask);
}

void RowWriter::define_validity(std::uint32_t id, const std::string& mask) {
  if (at(id).nullable) {
    line("uint v{}_valid = {};", id, mask);
  }
}

}  // namespace vc::gpu
