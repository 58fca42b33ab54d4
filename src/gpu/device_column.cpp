#include "gpu/device_column.h"

#include <atomic>
#include <mutex>

#include "core/bitmap.h"
#include "core/decimal_floats.h"
#include "core/host_column.h"
#include "gpu/collect.h"
#include "gpu/placement.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;

class Uploader {
 public:
  Uploader(const Column& host, Stream& stream, vulkan::Transfer& transfer)
      : host_(host), stream_(stream), transfer_(transfer) {}

  // Null if every row turns out to be valid.
  ArrayPtr send_validity() {
    std::atomic<std::uint64_t> valid = 0;
    ArrayPtr bits = send(0, [&](std::uint64_t begin, std::uint64_t end, std::uint8_t* block) {
      copy_validity(host_, begin, end, block);
      valid += count_set_bits(block, 0, end - begin);
    });
    return valid == host_.rows ? nullptr : bits;
  }

  ArrayPtr send_plain() {
    return send(byte_width(host_.type),
                [&](std::uint64_t begin, std::uint64_t end, std::uint8_t* block) {
                  copy_values(host_, begin, end, block);
                });
  }

  // A sample picks the encoding, so that the data is read once. If the true range, measured on the
  // way, does not fit it, the column is sent again.
  Range send_integers(DeviceStorage& storage) {
    SeenRange seen = sample_range(host_);
    do {
      storage.encoding = Encoding::chosen(host_.type, seen.value_or(Range{}), stream_.tuning());
      storage.values = nullptr;
      std::mutex mutex;
      storage.values = send(
          storage.encoding.width, [&](std::uint64_t begin, std::uint64_t end, std::uint8_t* block) {
            const SeenRange more = encode_rows(host_, begin, end, storage.encoding, block);
            const std::scoped_lock lock(mutex);
            extend(seen, more);
          });
    } while (!storage.encoding.holds(host_.type, seen.value_or(Range{})));
    return seen.value_or(Range{});
  }

  // A column of i32, unless the sample misled.
  std::optional<Column> send_units(const DecimalFloats& sampled) {
    const auto storage = std::make_shared<DeviceStorage>();
    const Encoding encoding = storage->encoding = Encoding::narrowest(Type::Int32, sampled.units);
    Range range = sampled.units;
    std::atomic<bool> fits = true;
    std::mutex mutex;
    storage->values =
        send(encoding.width, [&](std::uint64_t begin, std::uint64_t end, std::uint8_t* block) {
          const NarrowCopy copy{.out = block, .width = encoding.width, .base = encoding.base};
          const SeenRange more =
              fits ? encode_decimals(host_, begin, end, sampled.divisor, copy) : std::nullopt;
          const std::scoped_lock lock(mutex);
          range = range.joined(more.value_or(range));
          fits = fits && more && encoding.holds(Type::Int32, range);
        });
    return fits ? std::optional(Column{.type = Type::Int32,
                                       .rows = host_.rows,
                                       .statistics = {.range = range, .may_have_nulls = false},
                                       .storage = storage})
                : std::nullopt;
  }

 private:
  template <typename Fill>
  ArrayPtr send(unsigned width, const Fill& fill_rows) {
    ArrayPtr array = allocate_placed(stream_, buffer_bytes(width, host_.rows), Claim::Import);
    if (array->is_paged()) {
      stream_.wait();  // For its page table.
    }
    const auto row_at = [&](std::uint64_t offset) {
      return std::min(width == 0 ? offset * 8 : offset / width, host_.rows);
    };
    transfer_.upload(array, [&](std::uint64_t offset, std::uint64_t size, std::uint8_t* block) {
      fill_rows(row_at(offset), row_at(offset + size), block);
    });
    return array;
  }

  const Column& host_;
  Stream& stream_;
  vulkan::Transfer& transfer_;
};

ArrayPtr divided(Stream& stream, const Column& units, double divisor) {
  Program program;
  const ValueId quotient =
      program.apply(Function::Divide, {program.convert(program.load(0, units), Type::Float64),
                                       program.constant(Scalar::of_real(Type::Float64, divisor))});
  const auto sink = open_collect(stream, {.program = program}, {&quotient, 1}, units.rows);
  const std::uint64_t batch = stream.tuning().batch_rows;
  for (std::uint64_t begin = 0; begin < units.rows; begin += batch) {
    sink->consume(
        {.inputs = {&units, 1}, .begin = begin, .end = std::min(begin + batch, units.rows)});
  }
  return sink->finish()[0].stored_as<DeviceStorage>()->values;
}

// Null unless the column is f64 with few decimal places, and large enough to gain by that.
ArrayPtr send_as_decimals(const Column& host, Uploader& uploader, Stream& stream) {
  if (host.type != Type::Float64 || host.rows < stream.tuning().many_rows ||
      stream.tuning().narrow == 0 ||
      place_for(stream, 12 * host.rows, Claim::Import) != vulkan::Place::Device) {
    return nullptr;
  }
  const std::optional<DecimalFloats> sampled = sample_decimals(host);
  const std::optional<Column> units = sampled ? uploader.send_units(*sampled) : std::nullopt;
  return sampled && units ? divided(stream, *units, sampled->divisor) : nullptr;
}

void download_bits(const ArrayPtr& bits,
                   std::uint64_t rows,
                   vulkan::Transfer& transfer,
                   std::uint8_t* out) {
  transfer.download(bits, [&](std::uint64_t offset, std::uint64_t size, const std::uint8_t* block) {
    append_bits(block, 0, std::min(size * 8, rows - (offset * 8)), out, offset * 8);
  });
}

}  // namespace

DeviceStorage storage_of(const Column& column, const Tuning& tuning) {
  if (const auto* storage = column.stored_as<DeviceStorage>()) {
    return *storage;
  }
  DeviceStorage described;
  described.encoding = Encoding::chosen(column.type, column.statistics.range, tuning);
  return described;
}

Column stored_plainly(Column column, ArrayPtr values) {
  auto storage = std::make_shared<DeviceStorage>();
  storage->encoding = Encoding::plain(column.type);
  storage->values = std::move(values);
  column.storage = std::move(storage);
  return column;
}

Column upload(const Column& host, Stream& stream, vulkan::Transfer& transfer) {
  Uploader uploader(host, stream, transfer);
  Column column = host;
  auto storage = std::make_shared<DeviceStorage>();
  if (host.statistics.may_have_nulls) {
    storage->validity = uploader.send_validity();
    column.statistics.may_have_nulls = storage->validity != nullptr;
  }
  if (has_range(host.type)) {
    column.statistics.range = uploader.send_integers(*storage);
  } else {
    storage->encoding = Encoding::plain(host.type);
    storage->values = send_as_decimals(host, uploader, stream);
    storage->values = storage->values ? storage->values : uploader.send_plain();
  }
  column.storage = std::move(storage);
  return column;
}

void download(const Column& column,
              vulkan::Transfer& transfer,
              std::uint8_t* values,
              std::uint8_t* validity) {
  const DeviceStorage& storage = *column.stored_as<DeviceStorage>();
  if (validity != nullptr && storage.validity) {
    download_bits(storage.validity, column.rows, transfer, validity);
  } else if (validity != nullptr) {
    append_bits(nullptr, 0, column.rows, validity, 0);
  }
  const unsigned width = storage.encoding.width;
  if (values != nullptr && width == 0) {
    download_bits(storage.values, column.rows, transfer, values);
  } else if (values != nullptr) {
    transfer.download(storage.values,
                      [&](std::uint64_t offset, std::uint64_t size, const std::uint8_t* block) {
                        decode_rows(column.type, storage.encoding, block, size / width,
                                    values + (offset / width * byte_width(column.type)));
                      });
  }
}

}  // namespace vc::gpu
