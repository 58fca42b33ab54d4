#include "plan/text/string_index.h"

#include "ops/hash.h"

namespace vc {
namespace {

using enum Function;

// By chance, a billion strings need a second one time in twenty.
constexpr std::uint64_t kMostAttempts = 32;

}  // namespace

StringIndex::StringIndex(const Flow& flow, StringsPtr strings) : strings_(std::move(strings)) {
  for (; attempt_ < kMostAttempts; ++attempt_) {
    Flow each = flow.fresh(count());
    Program& program = each.program;
    each.note("let", [] { return "the hashes of a column's strings"; });
    const Span span = Span::of_each(each, *strings_);
    const ValueId hash = each.load(each.column(hash_of(each, span)));
    index_ = each.index(hash, std::uint64_t{1} << 63, each.row_index(), count(), true);
    codes_.reset();
    if (!index_.has_duplicates) {
      return;
    }
    codes_ = each.column(
        program.convert(program.apply(FillNull, each.lookup(index_, hash), 0), code_type(count())));
    const ValueId code = each.load(*codes_);
    each.filter(program.apply(NotEqual, {program.convert(code, Type::Int64), each.row_index()}));
    each.filter(compare_spans(each, NotEqual, span, Span::of(each, *strings_, code)));
    each.note("filter", [] { return "the strings that only share a hash"; });
    if (each.count() == 0) {
      return;
    }
  }
  fail(ErrorKind::Unsupported, "different strings kept sharing their hashes, under {} seeds",
       kMostAttempts);
}

ValueId StringIndex::hash_of(Flow& flow, const Span& span) const {
  const bool collides = attempt_ == 0 && flow.driver().tuning().zero_hash != 0;
  return flow.program.apply(ShiftRight, hash_bytes(flow, span, mix(attempt_ + 1)),
                            collides ? 63 : 1);
}

ValueId StringIndex::find(Flow& flow, const Typed& text, std::uint64_t absent) const {
  if (text.strings == strings_) {
    return codes_ ? flow.fetch(*codes_, text.id) : text.id;
  }
  return map_strings(flow, text, [&](Flow& in, const Span& span) {
    Program& program = in.program;
    const ValueId code = in.lookup(index_, hash_of(in, span));
    const ValueId is_equal = compare_spans(in, Equal, span, Span::of(in, *strings_, code));
    return program.convert(
        program.apply(FillNull, program.apply(NullUnless, {code, is_equal}), absent),
        code_type(absent + 1));
  });
}

}  // namespace vc
