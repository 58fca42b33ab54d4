#pragma once

namespace vc::gpu {

class Launch;
class Stream;

// Which of the device's float operations give IEEE 754's results. Vulkan promises too little, so
// this is measured.
struct ExactFloats {
  bool f32_arithmetic = false;  // Add, multiply and conversion, away from denormals.
  bool f32_denormals = false;
  bool f64_arithmetic = false;
  bool f64_division = false;  // And square root.
  bool f64_denormals = false;
};

ExactFloats probe_floats(Stream& stream);
// The macros that shaders/lib/float.glsl needs.
void define_floats(Launch& launch, const ExactFloats& exact);

}  // namespace vc::gpu
