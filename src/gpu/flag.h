#pragma once

#include "gpu/stream.h"

namespace vc::gpu {

// What any thread can set with raise_flag(). It lies on the device, where that is cheap.
class Flag {
 public:
  void clear(Stream& stream) { word_ = stream.recorder().allocate_zeroed(sizeof(std::uint32_t)); }
  void attach(Launch& launch) const { launch.writes("flag", word_); }

  // Waits for all work.
  bool is_raised(Stream& stream) const {
    const vulkan::ArrayPtr answer = stream.recorder().allocate_on_host(word_->bytes);
    stream.recorder().copy(word_, 0, answer, 0, word_->bytes);
    stream.wait();
    return load_element<std::uint32_t>(answer->mapped(0, 0), 0) != 0;
  }

 private:
  vulkan::ArrayPtr word_;
};

}  // namespace vc::gpu
