#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace vc {

enum class ErrorKind : std::uint8_t {
  InvalidArgument,
  TypeMismatch,
  LengthMismatch,
  UnknownColumn,
  IndexOutOfRange,
  Overflow,
  InvalidArrow,
  Unsupported,
  NoDevice,
  OutOfMemory,
  DeviceLost,
  Internal,
  Interrupted,
};

// The one exception that the library throws. The C ABI turns it into a status and a message.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace vc
