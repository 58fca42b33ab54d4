#include "plan/sample.h"

#include <algorithm>
#include <cmath>

namespace vc {

Flow sample_of(const Flow& flow, std::uint64_t size, std::span<const ValueId> values) {
  using enum Function;
  Flow sample = flow.fresh(size);
  Program& program = sample.program;
  const ValueId number = program.convert(sample.row_index(), Type::UInt64);
  const std::uint64_t spacing = flow.rows() / size;
  const ValueId random = program.convert(program.apply(Mix, {number}), Type::UInt32);
  const ValueId row = program.apply(
      Add, {program.apply(Multiply, number, spacing),
            program.convert(program.apply(Rem, random, std::min<std::uint64_t>(spacing, 1U << 31)),
                            Type::UInt64)});
  std::vector<ValueId> wanted(values.begin(), values.end());
  std::ranges::copy(flow.filters(), std::back_inserter(wanted));
  sample.held = sample.reread(flow, wanted, row);
  for (const ValueId keep : std::span(sample.held).subspan(values.size())) {
    sample.filter(keep);
  }
  sample.held.resize(values.size());
  sample.note("sample", [] { return "the rows"; });
  return sample;
}

double sampling_error(double expected) {
  return (3.5 * std::sqrt(expected)) + 2;
}

}  // namespace vc
