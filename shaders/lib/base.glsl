// What every kernel starts with: its arguments, and access to paged arrays.
// The host defines WORKGROUP, PUSH_WORDS, PAGE_SHIFT, PAGED and an arg_<name> for each argument.
#ifndef LIB_BASE
#define LIB_BASE

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_KHR_memory_scope_semantics : require

layout(local_size_x = WORKGROUP) in;

// Views of the memory at a device address. Nothing checks their bounds or their alignment. Lavapipe
// also loads in a branch that is not taken, if all threads share the address, so that must be
// valid.
// clang-format off
layout(buffer_reference, buffer_reference_align = 1) buffer At8 { uint8_t value; };
layout(buffer_reference, buffer_reference_align = 2) buffer At16 { uint16_t value; };
layout(buffer_reference, buffer_reference_align = 4) buffer At32 { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer At64 { uvec2 value; };
layout(buffer_reference, buffer_reference_align = 16) buffer At128 { uvec4 value; };
layout(push_constant) uniform Push { uint64_t words[PUSH_WORDS]; } push;
#define UNROLLED [[unroll]]
#define ROLLED [[dont_unroll]]
// clang-format on

// The address of an array's only page, or of its page table with the lowest bit set.
#define Array uint64_t

uint64_t locate(Array array, uint64_t offset) {
#if PAGED
  // No branch, so that the address is valid even where no thread is active.
  uint64_t listed = packUint2x32(At64((array & ~1ul) + (offset >> PAGE_SHIFT) * 8ul).value);
  return mix(array, listed, (array & 1ul) != 0) + (offset & ((1ul << PAGE_SHIFT) - 1ul));
#else
  return array + offset;
#endif
}

// Element `index` of an array of elements of 1, 2, 4, 8 or 16 bytes. The size is a constant at
// every call, so the driver keeps one branch.
uvec4 load(Array array, uint64_t index, uint bytes) {
  uint64_t address = locate(array, index * bytes);
  if (bytes == 16) {
    return At128(address).value;
  } else if (bytes == 8) {
    return uvec4(At64(address).value, 0, 0);
  } else if (bytes == 4) {
    return uvec4(At32(address).value, 0, 0, 0);
  } else if (bytes == 2) {
    return uvec4(uint(At16(address).value), 0, 0, 0);
  }
  return uvec4(uint(At8(address).value), 0, 0, 0);
}

void store(Array array, uint64_t index, uint bytes, uvec4 element) {
  uint64_t address = locate(array, index * bytes);
  if (bytes == 16) {
    At128(address).value = element;
  } else if (bytes == 8) {
    At64(address).value = element.xy;
  } else if (bytes == 4) {
    At32(address).value = element.x;
  } else if (bytes == 2) {
    At16(address).value = uint16_t(element.x);
  } else {
    At8(address).value = uint8_t(element.x);
  }
}

uint64_t load_u64(Array array, uint64_t index) {
  return packUint2x32(At64(locate(array, index * 8ul)).value);
}

void store_u64(Array array, uint64_t index, uint64_t word) {
  At64(locate(array, index * 8ul)).value = unpackUint2x32(word);
}

// A 32-bit element as a variable, for atomic operations.
#define WORD_AT(array, index) At32(locate(array, uint64_t(index) * 4ul)).value

// Element `i` of those of 1, 2, 4 or 8 bytes that one load brought in.
uvec2 element_of(uvec4 loaded, uint i, uint bytes) {
  if (bytes == 8) {
    return i == 0 ? loaded.xy : loaded.zw;
  }
  uint word = loaded[i * bytes / 4 % 4];
  return uvec2(bytes == 4 ? word : bitfieldExtract(word, int(i * bytes % 4 * 8), int(bytes * 8)),
               0);
}

// Arguments that do not fit the push constants are in an array that the last word names.
uint64_t spilled_argument(uint index) {
  return load_u64(push.words[PUSH_WORDS - 1], index);
}

// Large dispatches are two-dimensional, and may have a few more groups than were asked for.
uint group_index() {
  return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

uint low_mask(uint bits) {
  return bits >= 32 ? ~0u : (1u << bits) - 1u;
}

#endif
