// Samples stacks: heavy and light call one leaf, in the ratio 3:1.
//
//     cargo xtask run virt-a7 c-callers | tickmark report - --elf "$(cargo xtask build virt-a7 c-callers)"

#include "boards/board.h"

// gcc's Thumb code needs TICKMARK_WALK_COPY.
#ifndef WALK
#define WALK TICKMARK_WALK_NATIVE
#endif
#ifndef LIGHT_CALLS
#define LIGHT_CALLS 1500
#endif

#define FUNCTION __attribute__((noipa)) static

// The period is a prime, so that the samples do not fall in step with the loop.
enum { SLOTS = 8192, DEPTH = 48, FRAMES = 20, PERIOD = 9973 };

static tickmark_handle tm;
static tickmark_slot slots[SLOTS];
static volatile uint32_t frames;

static void on_overflow(uintptr_t pc, uintptr_t lr, uintptr_t sp, uintptr_t fp) {
  tickmark_interrupted interrupted = {pc, lr, sp, fp, 0, __stack_bottom, __stack_end};
  tickmark_sample_overflow_from(&tm, &interrupted);
}

// Short, so that many samples fall where it has no frame yet, or none any more.
// Calls of one length would let the samples fall on the same instruction every time.
FUNCTION void leaf(uint32_t call) { spin(1 + (call * 0x9E3779B9u >> 28)); }

FUNCTION void heavy(uint32_t calls) {
  while (calls-- > 0) {
    leaf(calls);
  }
}

FUNCTION void light(uint32_t calls) {
  while (calls-- > 0) {
    leaf(calls);
  }
}

FUNCTION void frame(void) {
  heavy(3 * LIGHT_CALLS);
  light(LIGHT_CALLS);
  // Otherwise the last call would be a jump, and leave no trace of this function.
  frames = frames + 1;
}

static tickmark_status run(int *passed) {
  uint32_t lost;

  TRY(board_open(&tm));
  board_route_overflow(on_overflow);
  TRY(tickmark_log_begin(&tm, board_write, 0));
  TRY(TICKMARK_LOG_PROGRAM(&tm));
  TRY(tickmark_stack_buffer(&tm, slots, SLOTS, WALK, DEPTH));
  TRY(tickmark_allow_interrupts(&tm));
  TRY(tickmark_sampling_start(&tm, "cycles", PERIOD));
  while (frames < FRAMES) {
    frame();
    TRY(tickmark_log_samples(&tm));
  }
  TRY(tickmark_sampling_stop(&tm));
  TRY(tickmark_log_end(&tm));
  TRY(tickmark_sampling_lost(&tm, &lost));
  *passed = lost == 0;
  return tickmark_close(&tm);
}

void firmware_main(void) { board_run(&tm, run); }
