// The sink for a pipeline that drops rows: a stream compaction in one pass.
//
// A workgroup filters a span of rows, remembering up to 64 bits a thread, and learns where they go
// by look-back. From then on each subgroup works alone: tile by tile, it packs the survivors in
// shared memory and writes them as one run.
#include "collect/look_back.glsl"
#include "lib/rows.glsl"

// Generated: narrows `live` by the filters.
void filter_rows();
// Generated: computes the outputs of the live rows, and calls begin_output() and the put functions.
void produce_rows();

#define BATCH_SPANS uint(arg_spans)
#define TILES_A_SUBGROUP uint(arg_spans >> 32)
#define STAGED_BIT_WORDS (TILE_ROWS / 32 + 2)

shared uint staged[SUBGROUPS][TILE_ROWS * STAGED_WORDS];
shared uint staged_bits[SUBGROUPS][STAGED_BIT_WORDS];

uint kept;          // This thread's surviving rows.
uint ranks[PACKS];  // How many of the tile's survivors come before each pack.
uint tile_count;
uint64_t position;  // The output row of the tile's first survivor.

void begin_output() {
  // One scan serves as many packs as a word has fields for.
  const uint field_bits = LANES * PACK < 256 ? 8 : 16;
  const uint fields = min(32 / field_bits, PACKS);
  tile_count = 0;
  UNROLLED for (uint first = 0; first < PACKS; first += fields) {
    uint counts = 0;
    UNROLLED for (uint f = 0; f < fields; ++f) {
      counts |= uint(bitCount(pack_bits(kept, first + f))) << (f * field_bits);
    }
    uint inclusive = lanes_inclusive_sum(counts);
    uint totals = value_of_lane(inclusive, LANES - 1);
    UNROLLED for (uint f = 0; f < fields; ++f) {
      ranks[first + f] =
          tile_count + (((inclusive - counts) >> (f * field_bits)) & low_mask(field_bits));
      tile_count += (totals >> (f * field_bits)) & low_mask(field_bits);
    }
  }
}

void stage(uint first_word, uint rows[ROWS]) {
  EACH_PACK {
    uint slot = first_word + ranks[p];
    EACH_IN_PACK {
      if (is_set(kept, p * PACK + i)) {
        staged[subgroup()][slot++] = rows[p * PACK + i];
      }
    }
  }
}

void write_staged(Array column, uint width) {
  lanes_barrier();
  // Starting early aligns each store with memory's sectors.
  for (int i = int(lane()) - int(uint(position) % min(LANES, 8)); i < int(tile_count); i += LANES) {
    if (i >= 0) {
      uint high = staged[subgroup()][(width == 8 ? TILE_ROWS * (STAGED_WORDS - 1) : 0) + i];
      store(column, position + uint(i), width, uvec4(staged[subgroup()][i], high, 0, 0));
    }
  }
  lanes_barrier();
}

void put_rows(Array column, uint width, uint rows[ROWS]) {
  stage(0, rows);
  write_staged(column, width);
}

void put_rows(Array column, uint width, uint64_t rows[ROWS]) {
  UNROLLED for (uint word = 0; word < 2; ++word) {
    uint halves[ROWS];
    EACH_ROW halves[r] = unpackUint2x32(rows[r])[word];
    stage(word * TILE_ROWS, halves);
  }
  write_staged(column, width);
}

// The bitmap starts as zeros. Neighbouring tiles share the words at their ends.
void put_bits(Array bitmap, uint mask) {
  if (lane() < STAGED_BIT_WORDS) {
    staged_bits[subgroup()][lane()] = 0;
  }
  lanes_barrier();
  EACH_PACK {
    uint bits = 0;
    UNROLLED for (int i = PACK - 1; i >= 0; --i) {
      bits = is_set(kept, p * PACK + i) ? bits * 2 + uint(is_set(mask, p * PACK + i)) : bits;
    }
    uint first = uint(position) % 32 + ranks[p];
    uvec2 words = unpackUint2x32(uint64_t(bits) << (first % 32));
    UNROLLED for (uint word = 0; word < 2; ++word) {
      if (words[word] != 0) {
        atomicOr(staged_bits[subgroup()][first / 32 + word], words[word]);
      }
    }
  }
  lanes_barrier();
  if (lane() < STAGED_BIT_WORDS && staged_bits[subgroup()][lane()] != 0) {
    atomicOr(WORD_AT(bitmap, position / 32 + lane()), staged_bits[subgroup()][lane()]);
  }
}

void enter_span_tile(uint span, uint t) {
  enter_tile((span * SUBGROUPS + subgroup()) * TILES_A_SUBGROUP + t);
  live = t < TILES_A_SUBGROUP ? live : 0;
}

// A cheap filter waits on memory, so the loads of several tiles are in flight together.
#define TILES_AT_ONCE min(UNROLLABLE_TILES, 8)

uint64_t filter_span(uint span) {
  uint64_t survivors = 0;
  ROLLED for (uint first = 0; first < TILES_A_SUBGROUP; first += TILES_AT_ONCE) {
    UNROLLED for (uint t = 0; t < TILES_AT_ONCE; ++t) {
      enter_span_tile(span, first + t);
      filter_rows();
      survivors |= uint64_t(live) << ((first + t) * ROWS);
    }
  }
  return survivors;
}

// A span that keeps nothing need not wait for the others. Some do, so that no look-back is long.
bool must_total(uint span) {
  return span % 64 == 63 || span == BATCH_SPANS - 1;
}

void main() {
  uint span = take_span(BATCH_SPANS);
  if (span >= BATCH_SPANS) {
    return;
  }

  uint64_t survivors;
  uint span_count;
  uint before_thread;
  uint before_span = 0;
  // The first round is this group's own span. Any more are for earlier spans that are late.
  for (uint cursor = span;; --cursor) {
    uint64_t found = filter_span(cursor);
    uint count;
    uint before =
        workgroup_exclusive_sum(bitCount(uint(found)) + bitCount(uint(found >> 32)), count);
    publish(cursor, BATCH_SPANS, OWN_COUNT, count);
    if (cursor == span && count == 0 && !must_total(span)) {
      report_if_loops_were_cut();
      return;
    }
    if (cursor == span) {
      survivors = found;
      span_count = count;
      before_thread = before;
    } else {
      before_span += count;
    }
    bool recounts_anyway = LOOK_BACK_SPINS == 0 && cursor == span && span > 0;
    if (!recounts_anyway && look_back(cursor, before_span)) {
      break;
    }
  }
  publish(span, BATCH_SPANS, RUNNING_TOTAL, before_span + span_count);

  bool is_counted = IS_FILTERED != 0 && arg_position != 0;
  position =
      before_span + (is_counted ? load_u64(arg_previous_answer, ANSWER_ROWS / 2) : arg_position);
  if (span == BATCH_SPANS - 1 && thread() == 0) {
    store_u64(arg_answer, ANSWER_ROWS / 2, position + span_count);
  }
  position += value_of_lane(before_thread, 0);
  ROLLED for (uint t = 0; t < TILES_A_SUBGROUP && span_count != 0; ++t) {
    enter_span_tile(span, t);
    live = kept = uint(survivors >> (t * ROWS)) & low_mask(ROWS);
    produce_rows();
    position += tile_count;
  }
  report_if_loops_were_cut();
}
