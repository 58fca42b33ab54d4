// An Arrow array with any contents is imported or refused, and is then safe to compute on. Arrow
// gives no buffer's size, so each is exactly as long as the array says that it is.
#include <cstring>
#include <deque>

#include "fuzz.h"

using namespace test;

namespace {

struct Format {
  const char* text;
  std::size_t bits;  // Of an element of the second buffer.
};

constexpr std::array<Format, 21> kFormats = {{
    {"c", 8},    {"S", 16},    {"i", 32},   {"L", 64},        {"g", 64},      {"b", 1},
    {"n", 0},    {"u", 32},    {"U", 64},   {"z", 32},        {"vu", 128},    {"vz", 128},
    {"tdD", 32}, {"tdm", 64},  {"tDs", 64}, {"d:9,2,32", 32}, {"d:5,1", 128}, {"d:38,0", 128},
    {"d:", 256}, {"tsu:", 64}, {"+s", 0},
}};

class Producer {
 public:
  explicit Producer(FuzzedDataProvider& input) : input_(input) {}

  struct Node {
    ArrowSchema schema{};
    ArrowArray array{};
    std::string format;
    std::vector<const void*> buffers;
    ArrowSchema* child_schema = nullptr;
    ArrowArray* child_array = nullptr;
  };

  Node& node(int depth) {
    Node& made = nodes_.emplace_back();
    const auto [text, bits] = input_.PickValueInArray(kFormats);
    made.format = text;
    made.format += made.format.ends_with(':') ? input_.ConsumeRandomLengthString(12) : "";
    made.schema = {.format = made.format.c_str(),
                   .name = "x",
                   .flags = number(0, 3),
                   .release = [](ArrowSchema* self) { self->release = nullptr; }};
    made.array = {.length = number(0, 20),
                  .null_count = number(0, 3) == 3 ? number(-2, 21) : -1,
                  .offset = number(0, 9),
                  .release = [](ArrowArray* self) { self->release = nullptr; }};
    add_buffers(made, bits);
    if (depth != 0 && made.format == "+s") {
      Node& child = node(depth - 1);
      made.schema.n_children = made.array.n_children = 1;
      made.schema.children = &(made.child_schema = &child.schema);
      made.array.children = &(made.child_array = &child.array);
    } else if (depth != 0 && number(0, 3) == 3) {
      Node& values = node(depth - 1);
      made.schema.dictionary = is_damaged() ? nullptr : &values.schema;
      made.array.dictionary = is_damaged() ? nullptr : &values.array;
    }
    return made;
  }

 private:
  std::int64_t number(std::int8_t least, std::int8_t most) {
    return input_.ConsumeIntegralInRange(least, most);
  }
  bool is_damaged() { return number(0, 40) == 40; }

  // Most elements are small, as offsets and indices that pass their checks are.
  std::uint8_t* buffer(std::size_t count, std::size_t bits) {
    std::vector<std::uint8_t>& bytes = buffers_.emplace_back(((count * bits) + 7) / 8);
    const std::size_t step = number(0, 3) == 3 ? 1 : std::clamp<std::size_t>(bits / 8, 1, 4);
    for (std::size_t at = 0; at < bytes.size(); at += bits == 64 ? 2 * step : step) {
      bytes[at] = input_.ConsumeIntegral<std::uint8_t>();
    }
    return bytes.data();
  }

  void add_buffers(Node& made, std::size_t bits) {
    const std::size_t end = made.array.offset + made.array.length;
    const char kind = made.format[0];
    made.buffers = {input_.ConsumeBool() ? buffer(end, 1) : nullptr};
    const std::int64_t size = number(0, 127);
    if (kind == 'u' || kind == 'U' || kind == 'z') {
      std::uint8_t* offsets = buffer(end + 1, bits);
      std::memcpy(offsets + (end * bits / 8), &size, bits / 8);
      made.buffers.insert(made.buffers.end(), {offsets, buffer(size, 8)});
    } else if (kind == 'v') {
      made.buffers.insert(made.buffers.end(),
                          {buffer(end, bits), buffer(size, 8), &sizes_.emplace_back(size)});
    } else if (bits != 0) {
      made.buffers.push_back(buffer(end, bits));
    }
    if (is_damaged()) {
      made.buffers[input_.ConsumeIntegralInRange<std::size_t>(0, made.buffers.size() - 1)] =
          nullptr;
    } else if (is_damaged() && kind != 'v') {
      made.buffers.resize(number(0, 4));
    }
    made.buffers.shrink_to_fit();
    made.array.n_buffers = std::ssize(made.buffers);
    made.array.buffers = made.buffers.data();
  }

  FuzzedDataProvider& input_;
  std::deque<Node> nodes_;
  std::deque<std::vector<std::uint8_t>> buffers_;
  std::deque<std::int64_t> sizes_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::array contexts = {fuzzing_context(""), fuzzing_context("few_strings=0")};
  FuzzedDataProvider input(data, size);
  VcContext* context = contexts.at(input.ConsumeBool() ? 1 : 0).get();
  Producer producer(input);
  Producer::Node& root = producer.node(2);
  succeeds([&] {
    const auto table = make<Table>(vc_import_arrow_batch, context, &root.schema, &root.array);
    const auto column = make<Column>(vc_table_column, table.get(), "x");
    for (const Column& each :
         {column, make<Column>(vc_sort, context, column.get(), VC_ASCENDING)}) {
      ArrowSchema schema{};
      ArrowArray array{};
      check(vc_export_arrow(context, each.get(), &schema, &array));
      require(std::cmp_equal(array.length, info_of(column).rows), "rows were lost");
      array.release(&array);
      schema.release(&schema);
    }
  });
  return 0;
}
