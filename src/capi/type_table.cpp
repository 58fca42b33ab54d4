#include "capi/type_table.h"

#include <deque>
#include <map>
#include <mutex>

#include "capi/boundary.h"
#include "core/time_zone.h"

namespace vc::capi {
namespace {

static_assert(static_cast<int>(Type::Date) == VC_DATE32 && kTypeCount == VC_STRING);

// Far more than all decimals and all zones in every unit.
constexpr std::size_t kMostTypes = 1 << 16;

class TypeTable {
 public:
  struct Entry {
    DataType type;
    std::string name;
  };

  // Never destroyed, because names may be asked for while the process exits.
  static TypeTable& instance() {
    static auto* const table = new TypeTable;
    return *table;
  }

  const Entry* find(VcType type) {
    const std::scoped_lock lock(mutex_);
    return type >= 0 && type < std::ssize(entries_) ? &entries_[type] : nullptr;
  }

  VcType number_of(const DataType& type) {
    const std::string name = type.name();
    const std::scoped_lock lock(mutex_);
    if (!numbers_.contains(name)) {
      if (entries_.size() == kMostTypes) {
        fail(ErrorKind::Unsupported, "a process may use at most {} types, and {} is one more",
             kMostTypes, name);
      }
      entries_.push_back({.type = type, .name = name});
      numbers_[name] = static_cast<VcType>(entries_.size() - 1);
    }
    return numbers_[name];
  }

 private:
  TypeTable() {
    for (int i = 0; i < kTypeCount; ++i) {
      number_of(static_cast<Type>(i));
    }
    number_of(DataType::text(Kind::String));
    number_of(DataType::text(Kind::Binary));
  }

  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::map<std::string, VcType> numbers_;
};

}  // namespace

const DataType& type_from(VcType type) {
  const TypeTable::Entry* entry = TypeTable::instance().find(type);
  if (entry == nullptr) {
    fail(ErrorKind::InvalidArgument, "{} is not a valid VcType", type);
  }
  return entry->type;
}

VcType to_c(const DataType& type) {
  return type.is_primitive() ? static_cast<VcType>(type.primitive)
                             : TypeTable::instance().number_of(type);
}

}  // namespace vc::capi

const char* vc_type_name(VcType type) {
  const auto* entry = vc::capi::TypeTable::instance().find(type);
  return entry != nullptr ? entry->name.c_str() : nullptr;
}

VcStatus vc_type_named(const char* name, VcType* out) {
  return vc::capi::produce(out, [&] {
    const vc::DataType type = vc::DataType::named(vc::capi::text(name, "name"));
    vc::TimeZone::named(type.zone);
    return vc::capi::to_c(type);
  });
}
