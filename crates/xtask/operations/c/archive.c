// What each call into an archive costs. The functions are traced in the order of their names, and
// share one handle. Each returns 0 if its calls succeeded.

#include "open.h"

#define EVENTS "cycles,instructions"
// For the stack, which these take more of than any two events.
#define MANY_EVENTS \
  "cycles,instructions,branches,branch-misses,L1-dcache-load-misses,L1-icache-load-misses"
#define SIBLINGS 20
#define MANY 1000
#define MANY_NODES TICKMARK_REGION_NODES(MANY + 1, 2)
#define OTHERS 390
#define SAMPLES 160

static tickmark_handle tm;
static tickmark_count counts[2];
static tickmark_region region;
static tickmark_node nodes[64];
static tickmark_node many_nodes[MANY_NODES];
static tickmark_slot slots[SAMPLES];
static uint64_t ring[TICKMARK_HISTORY_WORDS(MANY + 1, 2, 2)];
static uint64_t calls[TICKMARK_TRACE_WORDS(8)];
static tickmark_frame_region in_frame;
static char names[MANY][8];

static int32_t discard(void *context, const char *text, uint32_t length) {
  (void)context, (void)text, (void)length;
  return 0;
}

static void nothing(void *context) { (void)context; }

static void __attribute__((noinline)) siblings(int count) {
  for (int i = 0; i < count; i++) {
    TICKMARK_REGION(&tm, names[i]);
  }
}

int step00_empty(void) { return 0; }

int step01_open(void) { return OPEN(&tm); }

// A Vita selects the events at the first start.
int step02_select(void) {
  int status = tickmark_select(&tm, EVENTS);
  status |= tickmark_start(&tm);
  status |= tickmark_stop(&tm);
  return status | tickmark_reset(&tm);
}

// The stop fails if the start did.
int step03_span(void) {
  tickmark_start(&tm);
  return tickmark_stop(&tm);
}

int step04_read_stopped(void) { return tickmark_read(&tm, counts, 2); }

// One of two functions whose result is a figure.
int step05_span_reads(void) { return counts[1].has_value ? (int)counts[1].value : -1; }

int step06_start(void) { return tickmark_start(&tm); }

int step07_read(void) { return tickmark_read(&tm, counts, 2); }

int step08_report(void) {
  int status = tickmark_stop(&tm);
  status |= tickmark_set_clock(&tm, 486000000);
  return status | tickmark_report_counts(&tm, discard, NULL);
}

int step09_measure(void) { return tickmark_measure(&tm, nothing, NULL, counts, 2); }

int step10_self_test(void) {
  uint32_t verdict;
  return tickmark_self_test(&tm, &verdict, discard, NULL);
}

int step11_regions_begin(void) { return tickmark_regions_begin(&tm, EVENTS, nodes, 64); }

int step12_first_calls(void) {
  for (int i = 0; i < MANY; i++) {
    names[i][0] = (char)('a' + i % 26), names[i][1] = (char)('a' + i / 26 % 26);
    names[i][2] = (char)('a' + i / 676);
  }
  siblings(SIBLINGS);
  return 0;
}

int step13_region(void) {
  TICKMARK_REGION(&tm, names[0]);
  return 0;
}

int step14_siblings(void) {
  siblings(SIBLINGS);
  return 0;
}

// The parent is region SIBLINGS + 1.
int step15_frame(void) {
  {
    TICKMARK_REGION(&tm, "parent");
    siblings(2);
  }
  return tickmark_frame(&tm);
}

int step16_region_read(void) { return tickmark_region_read(&tm, 1, 1, &region); }

int step17_parent_read(void) {
  return region.calls != 3 ? -1 : tickmark_region_read(&tm, SIBLINGS + 1, 1, &region);
}

// What the empty regions leave in their parent. The padding shows if too much is taken out.
int step17_residue(void) {
  for (int round = 0; round < 2; round++) {
    tickmark_regions_reset(&tm);
    TICKMARK_REGION(&tm, "parent");
    __asm__ volatile(".rept 100\nnop\n.endr");
    siblings(SIBLINGS);
  }
  int status = tickmark_region_read(&tm, SIBLINGS + 1, 1, &region);
  return status ? -1000 : (int)region.total.value - 100;
}

static int report_and_log(void) {
  int status = tickmark_report_regions(&tm, discard, NULL);
  status |= tickmark_log_regions(&tm, "regions");
  return status | tickmark_log_counts(&tm, "counts");
}

int step18_log(void) {
  int status = tickmark_log_begin(&tm, discard, NULL);
  status |= tickmark_regions_end(&tm);
  status |= tickmark_regions_begin(&tm, MANY_EVENTS, nodes, 64);
  for (int frame = 0; frame < 4; frame++) {
    siblings(2);
    status |= tickmark_frame(&tm);
  }
  status |= tickmark_region_read(&tm, 0, 1, &region);
  return status | report_and_log();
}

int step19_begin_many(void) {
  int status = tickmark_regions_end(&tm);
  status |= tickmark_regions_begin(&tm, EVENTS, many_nodes, MANY_NODES);
  siblings(MANY);
  return status | tickmark_region_read(&tm, MANY, 0, &region);
}

int step20_many_siblings(void) {
  for (int i = 0; i < MANY; i += 4) {
    TICKMARK_REGION(&tm, names[i]);
  }
  return 0;
}

int step21_sampling(void) {
  int status = tickmark_regions_end(&tm);
  status |= tickmark_sampling_buffer(&tm, slots, SAMPLES);
  status |= tickmark_sampling_start_timer(&tm, 1000);
  status |= tickmark_log_samples(&tm);
  for (uint32_t i = 0; i < SAMPLES; i++) tickmark_sample(&tm, 0x80012340 + 4 * i);
  return status;
}

int step22_log_samples(void) { return tickmark_log_samples(&tm); }

int step23_begin_frames(void) {
  int status = tickmark_regions_begin(&tm, EVENTS, many_nodes, MANY_NODES);
  status |= tickmark_trace_begin(&tm, calls, sizeof calls / sizeof *calls);
  status |= tickmark_history_begin(&tm, ring, sizeof ring / sizeof *ring);
  tickmark_region_exit(&tm, tickmark_region_enter(&tm, names[0]));
  return status;
}

int step24_traced(void) {
  tickmark_region_exit(&tm, tickmark_region_enter(&tm, names[0]));
  return 0;
}

int step25_history_frame(void) { return tickmark_frame(&tm); }

int step26_history_read(void) { return tickmark_history_read(&tm, 1, 1, &in_frame); }

int step27_report_frame(void) {
  return (in_frame.calls != 2) | tickmark_report_frame(&tm, 0, discard, NULL) |
         tickmark_log_frames(&tm, "frames");
}

int step28_close(void) { return tickmark_log_end(&tm) | tickmark_close(&tm); }

// Only for the stack that these calls take.
int step29_stacks(void) {
  uintptr_t sp = (uintptr_t)names;
  tickmark_interrupted it = {0x80012340, 0x80012344, sp, sp, 2, names, names + MANY};
  int status = OPEN(&tm);
  status |= tickmark_regions_begin(&tm, EVENTS, nodes, 64);
  status |= tickmark_stack_buffer(&tm, slots, SAMPLES, TICKMARK_WALK_COPY, 32);
  status |= tickmark_sampling_start_timer(&tm, 1000);
  status |= tickmark_log_begin(&tm, discard, NULL);
  tickmark_sample_from(&tm, &it);
  return status | tickmark_log_samples(&tm) | tickmark_log_thread(&tm, 2, "audio") |
         tickmark_log_program(&tm, 0, 0);
}

// Five regions, each with one within it.
static void ten_regions(void) {
  for (int i = OTHERS; i < OTHERS + 5; i++) {
    TICKMARK_REGION(&tm, names[i]);
    TICKMARK_REGION(&tm, "inner");
  }
}

int step30_begin_ten(void) {
  int status = tickmark_sampling_stop(&tm) | tickmark_regions_end(&tm);
  status |= tickmark_regions_begin(&tm, EVENTS, many_nodes, MANY_NODES);
  ten_regions();
  status |= tickmark_frame(&tm);
  ten_regions();
  return status;
}

int step31_ten_frame(void) { return tickmark_frame(&tm); }

int step32_other_paths(void) {
  siblings(OTHERS);
  int status = tickmark_frame(&tm);
  ten_regions();
  return status;
}

int step33_ten_after_others(void) { return tickmark_frame(&tm); }

// With the ring full, as it mostly is.
int step34_fill_history(void) {
  static tickmark_history history;
  int status = tickmark_history_begin(&tm, ring, sizeof ring / sizeof *ring);
  while (status == 0 && history.overwritten < 2) {
    ten_regions();
    status = tickmark_frame(&tm) | tickmark_history_status(&tm, &history);
  }
  ten_regions();
  return status;
}

int step35_ten_kept(void) { return tickmark_frame(&tm); }
