// Counts beyond 32 bits, with no poll, on the cores whose cycle counters hold them.

#include "check.h"

#define LONG 10000000007ull

static void run_long(void *unused) {
  (void)unused;
  emit("cycles", LONG);
}

static void is_exactly(tickmark_count count, uint64_t value) {
  EQUAL(count.value, value);
  EQUAL(count.marks, 0);
}

static void spans_and_measurements(void) {
  tickmark_count count;
  OK(tickmark_select(&tm, "cycles"));
  // The lengths whose low halves look like a short span, and like none at all.
  const uint64_t lengths[] = {LONG, (1ull << 32) + 5, 1ull << 32, 1ull << 31, 7};
  uint64_t sum = 0;
  for (uint32_t at = 0; at < LENGTH(lengths); at++) {
    OK(tickmark_start(&tm));
    emit("cycles", lengths[at]);
    is_exactly(total(), sum += lengths[at]);
    emit("cycles", lengths[at]);
    OK(tickmark_stop(&tm));
    is_exactly(total(), sum += lengths[at]);
  }
  OK(tickmark_measure(&tm, run_long, NULL, &count, 1));
  is_exactly(count, LONG);
}

static void a_narrow_counter_beside_it_is_still_marked(void) {
  tickmark_count counts[2];
  OK(tickmark_select(&tm, "cycles,instructions"));
  OK(tickmark_start(&tm));
  emit("cycles", LONG);
  emit("instructions", LONG);
  OK(tickmark_stop(&tm));
  OK(tickmark_read(&tm, counts, 2));
  is_exactly(counts[0], LONG);
  // The A53's instruction count is approximate besides.
  int is_a53 = strcmp(tickmark_core(&tm), "cortex_a53_64") == 0;
  EQUAL(counts[1].marks, TICKMARK_MARK_POSSIBLY_WRAPPED | (is_a53 ? TICKMARK_MARK_APPROXIMATE : 0));
}

static void regions_and_frames(void) {
  static tickmark_node nodes[4];
  static uint64_t ring[TICKMARK_HISTORY_WORDS(8, 1, 2)];
  tickmark_region outer, inner;
  tickmark_frame_region in_frame;
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  OK(tickmark_history_begin(&tm, ring, LENGTH(ring)));
  for (int frame = 0; frame < 2; frame++) {
    {
      TICKMARK_REGION(&tm, "outer");
      emit("cycles", 1ull << 32);
      TICKMARK_REGION(&tm, "inner");
      emit("cycles", LONG);
    }
    OK(tickmark_frame(&tm));
  }
  OK(tickmark_region_read(&tm, 1, 0, &outer));
  OK(tickmark_region_read(&tm, 2, 0, &inner));
  OK(tickmark_history_read(&tm, 2, 0, &in_frame));
  is_exactly(outer.own, 2ull << 32);
  is_exactly(inner.total, 2 * LONG);
  is_exactly(inner.worst, LONG);
  is_exactly(in_frame.total, LONG);
  OK(tickmark_regions_end(&tm));
}

// Wide counts take more room in a path than the other families' do.
static void the_promised_paths_fit(const char *events, uint32_t count) {
  enum { PATHS = 60 };
  static tickmark_node nodes[TICKMARK_REGION_NODES(PATHS, 7)];
  OK(tickmark_regions_begin(&tm, events, nodes, TICKMARK_REGION_NODES(PATHS, count)));
  CHECK(fill_paths() >= PATHS);
  OK(tickmark_regions_end(&tm));
}

static void the_promised_calls_fit(void) {
  enum { CALLS = 40 };
  static tickmark_node nodes[4];
  static uint64_t calls[TICKMARK_TRACE_WORDS(CALLS)], ring[TICKMARK_HISTORY_WORDS(8, 1, 2)];
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  OK(tickmark_trace_begin(&tm, calls, LENGTH(calls)));
  OK(tickmark_history_begin(&tm, ring, LENGTH(ring)));
  for (int call = 0; call < CALLS; call++) {
    tickmark_region_exit(&tm, tickmark_region_enter(&tm, "call"));
  }
  OK(tickmark_frame(&tm));
  OK(tickmark_log_begin(&tm, capture, printed));
  OK(tickmark_log_frames(&tm, "frames"));
  OK(tickmark_log_end(&tm));
  OK(tickmark_regions_end(&tm));
  if (getenv("SHOW")) puts(printed);
}

int main(void) {
  static const char *const names[][2] = {
      {"pi3_64", "cortex_a53_64"}, {"Switch", "cortex_a57"}, {"pi4", "cortex_a72"},
      {"pi5", "cortex_a76"},       {"aarch64", "aarch64"},
  };
  for (uint32_t core = 0; core < LENGTH(names); core++) {
    reopen(names[core][0]);
    CHECK(strcmp(tickmark_core(&tm), names[core][1]) == 0);
    spans_and_measurements();
    a_narrow_counter_beside_it_is_still_marked();
    regions_and_frames();
    the_promised_calls_fit();
    the_promised_paths_fit("cycles", 1);
    the_promised_paths_fit("cycles,r1,r2,r3,r4,r5,r8", 7);
  }
  reopen("pi3");
  CHECK(strcmp(tickmark_core(&tm), "cortex_a53") == 0);
  return 0;
}
