// Functions of a run of bytes in a column. ops/function.h says what each does.
#ifndef LIB_BYTES
#define LIB_BYTES

#include "lib/hash.glsl"

const uint64_t EACH_BYTE = 0x0101010101010101ul;

// Eight bytes from any offset, with zeros for those past `wanted`, which is not 0. Only the words
// that hold wanted bytes are loaded.
uint64_t load_bytes(Array bytes, uint64_t offset, uint wanted) {
  uint count = min(wanted, 8);
  uint shift = uint(offset) % 8 * 8;
  uint64_t first = load_u64(bytes, offset / 8);
  uint64_t second = load_u64(bytes, (offset + count - 1) / 8);
  return ((first >> shift) | (second << 1 << (63 - shift))) & (~0ul >> (64 - 8 * count));
}

uint byte_of(uint64_t word, uint i) {
  return uint(word >> (8 * i)) & 0xFFu;
}

// The lowest bit of each of the first `count` bytes that does not continue a code point.
uint64_t char_starts(uint64_t word, uint count) {
  return (~word >> 7 | word >> 6) & (EACH_BYTE >> (64 - 8 * min(count, 8)));
}

uint bits_in(uint64_t word) {
  return bitCount(uint(word)) + bitCount(uint(word >> 32));
}

uint lowest_byte(uint64_t word) {
  return (uint(word) != 0 ? findLSB(uint(word)) : 32 + findLSB(uint(word >> 32))) / 8;
}

uint64_t fn_first_bytes(Array bytes, uint64_t begin, uint size) {
  uint64_t word = 0;
  if (size != 0) {
    word = load_bytes(bytes, begin, size);
  }
  uint64_t key = min(size, 8);
  UNROLLED for (uint i = 0; i < 7; ++i) key |= uint64_t(byte_of(word, i)) << (56 - 8 * i);
  return key;
}

uint64_t fn_hash_bytes(Array bytes, uint64_t begin, uint size, uint64_t seed) {
  uint64_t hash = fn_mix(seed + size);
  ROLLED for (uint done = 0; done < size; done += 8) {
    hash = fn_mix(hash ^ load_bytes(bytes, begin + done, size - done));
  }
  return hash;
}

uint fn_count_chars(Array bytes, uint64_t begin, uint size) {
  uint count = 0;
  ROLLED for (uint done = 0; done < size; done += 8) {
    count += bits_in(char_starts(load_bytes(bytes, begin + done, size - done), size - done));
  }
  return count;
}

uint fn_find_char(Array bytes, uint64_t begin, uint size, uint64_t number) {
  uint left = uint(min(number, uint64_t(size)));
  ROLLED for (uint done = 0; done < size; done += 8) {
    uint64_t starts = char_starts(load_bytes(bytes, begin + done, size - done), size - done);
    if (left < bits_in(starts)) {
      ROLLED for (; left != 0; --left) starts &= starts - 1;
      return done + lowest_byte(starts);
    }
    left -= bits_in(starts);
  }
  return size;
}

uint fn_common_prefix(Array bytes, Array others, uint64_t begin, uint size, uint64_t other) {
  ROLLED for (uint done = 0; done < size; done += 8) {
    uint64_t differences = load_bytes(bytes, begin + done, size - done) ^
                           load_bytes(others, other + done, size - done);
    if (differences != 0) {
      return done + lowest_byte(differences);
    }
  }
  return size;
}

// Threads read far apart, so a load costs the same at any width. They take whole blocks of 16.
uint fn_run_automaton(Array bytes, Array next, uint64_t begin, uint size, uint64_t start) {
  uint state = uint(start);
  uint skipped = size != 0 ? uint(begin) % 16 : 0;
  ROLLED for (uint done = 0; done < skipped + size && state > 1; done += 16) {
    uvec4 block = load(bytes, begin / 16 + done / 16, 16);
    UNROLLED for (uint i = 0; i < 16; ++i) {
      if (done + i - skipped < size) {
        state = load(next, state * 256 + ((block[i / 4] >> (i % 4 * 8)) & 0xFFu), 2).x;
      }
    }
  }
  return state;
}

uint64_t fn_read_digits(Array bytes, uint64_t begin, uint size) {
  uint64_t number = 0;
  ROLLED for (uint done = 0; done < size; ++done) {
    uint digit = load(bytes, begin + done, 1).x - 48;
    number = digit < 10 ? number * 10 + digit : number;
  }
  return number;
}

#endif
