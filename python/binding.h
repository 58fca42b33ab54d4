// What the parts of the extension module share.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "vulkan_columnar/vulkan_columnar.h"

namespace nb = nanobind;

// Becomes the package's exception for that status.
struct Failure {
  VcStatus status;
  std::string message;
};

inline void check(VcStatus status) {
  if (status != VC_OK) {
    throw Failure{.status = status, .message = vc_last_error()};
  }
}

inline const char* c_string(const std::string& text) {
  if (text.find('\0') != std::string::npos) {
    throw Failure{.status = VC_ERROR_INVALID_ARGUMENT,
                  .message = "a name cannot hold a NUL character"};
  }
  return text.c_str();
}

template <typename Call>
auto without_gil(const Call& call) {
  const nb::gil_scoped_release released;
  return call();
}

void bind_vector(nb::module_& module);
