// What a game's capture costs from C: 40 paths, of which 30 run in 190 calls, under two events. The
// functions are traced in the order of their names. Those that end in "bytes" return what they
// wrote, and the others 0 if their calls succeeded.

#include "open.h"

#define PATHS 40
#define SAMPLES 64
#define DEPTH 12

static tickmark_handle tm;
static uint64_t memory[TICKMARK_CAPTURE_WORDS(PATHS, 2)];
static uint64_t calls[TICKMARK_TRACE_WORDS(256)];
static tickmark_slot slots[SAMPLES * DEPTH];
static char names[10][2];
static int written;

static int32_t count_bytes(void *context, const char *text, uint32_t length) {
  (void)context, (void)text;
  written += length;
  return 0;
}

// Five systems run once. Four of them have five parts, with eight calls of each, and the last has five
// with five. The other parts run only in the first frame. Each call of a part does its `work`.
static inline __attribute__((always_inline)) int frame(int parts, int work) {
  for (int system = 0; system < 5; system++) {
    TICKMARK_REGION(&tm, names[system]);
    for (int part = 0; part < parts; part++) {
      for (int call = system < 4 ? 8 : 5; call > 0; call--) {
        TICKMARK_REGION(&tm, names[part]);
        for (int turn = work * (1 + part * system); turn > 0; turn--) __asm__ volatile("nop");
      }
    }
  }
  return tickmark_frame(&tm);
}

static int begin(int traces) {
  for (int i = 0; i < 10; i++) names[i][0] = (char)('a' + i);
  int status = OPEN(&tm);
  status |= tickmark_capture_begin(&tm, "cycles,instructions", memory, sizeof memory / 8, count_bytes, NULL);
  if (traces) status |= tickmark_trace_begin(&tm, calls, sizeof calls / sizeof *calls);
  return status | frame(7, 0);
}

// Sizes grow with the figures, so this frame takes about a million instructions.
static int bytes_of_a_busy_frame(void) {
  written = 0;
  int status = frame(5, 400), bytes = written;
  return status | tickmark_close(&tm) ? -1 : bytes;
}

int step0_begin(void) { return begin(0); }

int step1_frame(void) { return frame(5, 0); }

int step2_frame_bytes(void) { return bytes_of_a_busy_frame(); }

int step3_begin_tracing(void) { return begin(1); }

int step4_traced(void) { return frame(5, 0); }

int step5_traced_bytes(void) { return bytes_of_a_busy_frame(); }

// The code takes a megabyte. Each stack has from one to four callers that the last did not.
int step6_sample(void) {
  static uintptr_t chain[2 * DEPTH];
  uint32_t walk = sizeof(uintptr_t) == 4 ? TICKMARK_WALK_BACK_CHAIN : TICKMARK_WALK_FRAME_POINTERS;
  int status = OPEN(&tm) | tickmark_log_begin(&tm, count_bytes, NULL);
  status |= tickmark_stack_buffer(&tm, slots, SAMPLES * DEPTH, walk, 32);
  status |= tickmark_sampling_start_timer(&tm, 1000) | tickmark_log_samples(&tm);
  uint32_t seed = 1;
#define SOMEWHERE() (0x80000000 + ((seed = seed * 1664525 + 1013904223) >> 14 << 2))
  for (int sample = 0; sample < SAMPLES; sample++) {
    for (int depth = 0; depth < (sample ? 1 + sample % 4 : DEPTH); depth++) {
      chain[2 * depth] = depth + 1 < DEPTH ? (uintptr_t)&chain[2 * depth + 2] : 0;
      chain[2 * depth + 1] = SOMEWHERE();
    }
    uintptr_t pc = SOMEWHERE(), lr = SOMEWHERE(), sp = (uintptr_t)chain;
    tickmark_interrupted interrupted = {pc, lr, sp, sp, 0, chain, chain + 2 * DEPTH};
    tickmark_sample_from(&tm, &interrupted);
  }
  return status;
}

int step7_sample_bytes(void) {
  written = 0;
  return tickmark_log_samples(&tm) ? -1 : written;
}
