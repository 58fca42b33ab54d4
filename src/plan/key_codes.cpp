#include "plan/key_codes.h"

#include "ops/hash.h"

namespace vc {
namespace {

std::uint64_t row_numbers(const Flow& flow) {
  return std::max<std::uint64_t>(flow.rows(), 1);
}

KeyPacking choose_packing(const Flow& rows, std::span<const ValueId> keys, bool nulls_equal) {
  KeyPacking::Options options{.word_limit = kMostHashedKeys, .has_null_codes = nulls_equal};
  if (KeyPacking(rows.program, keys, options).radixes().size() > 1) {
    options.word_limit /= row_numbers(rows);
  }
  return {rows.program, keys, options};
}

}  // namespace

KeyCodes::KeyCodes(Flow rows, std::span<const ValueId> keys, bool nulls_equal)
    : rows_(std::move(rows)),
      packing_(choose_packing(rows_, keys, nulls_equal)),
      words_(packing_.pack(rows_.program, keys)),
      limit_(static_cast<std::uint64_t>(packing_.radixes()[0])) {
  for (std::size_t i = 1; i < words_.size(); ++i) {
    make_dense();
    limit_ *= static_cast<std::uint64_t>(packing_.radixes()[i]);
  }
}

void KeyCodes::make_dense() {
  const ValueId code = combine(rows_, words_);
  numberings_.push_back(rows_.index(code, limit_, rows_.row_index(), rows_.rows()));
  limit_ = row_numbers(rows_);
}

ValueId KeyCodes::combine(Flow& flow, std::span<const ValueId> words) const {
  Program& program = flow.program;
  ValueId code = words[0];
  for (std::size_t i = 1; i <= numberings_.size(); ++i) {
    code = flow.lookup(numberings_[i - 1], code);
    if (i < words.size()) {
      code =
          program.apply(Function::Add,
                        {program.apply(Function::Multiply, code, packing_.radixes()[i]), words[i]});
    }
  }
  return code;
}

ValueId KeyCodes::code(Flow& flow, std::span<const ValueId> keys) const {
  return combine(flow, packing_.pack(flow.program, keys));
}

ValueId contains(Flow& flow, const Index& index, ValueId key) {
  return flow.program.apply(Function::IsNotNull, {flow.lookup(index, key)});
}

}  // namespace vc
