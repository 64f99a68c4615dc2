// A game loop that is captured as it runs. One frame is slow, though the wait for the retrace hides it.
//
//     cargo xtask run BOARD c-capture | tickmark top -

#include "boards/board.h"

enum { FRAMES = 300, SLOW_FRAME = 77, FRAME_TURNS = 10000 };

static tickmark_handle tm;
static uint64_t memory[TICKMARK_CAPTURE_WORDS(16, 2)];

static uint32_t work(uint32_t turns) {
  spin(turns);
  return turns;
}

static uint32_t update(uint32_t frame) {
  TICKMARK_REGION(&tm, "update");
  uint32_t thinking = work(400 + frame * frame % 256);
  TICKMARK_REGION(&tm, "physics");
  return thinking + work(frame == SLOW_FRAME ? 6000 : 1200);
}

static uint32_t draw(uint32_t frame) {
  TICKMARK_REGION(&tm, "draw");
  return work(1000 + 10 * (frame % 64));
}

static void wait_for_retrace(uint32_t worked) {
  TICKMARK_WAIT(&tm, "vsync");
  work(FRAME_TURNS - worked);
}

static tickmark_status run(int *passed) {
  // The capture would open it, but a Vita needs its module loaded first.
  TRY(board_open(&tm));
  TRY(tickmark_capture_begin(&tm, "cycles,instructions", memory, sizeof memory / 8, board_write, 0));
  TRY(tickmark_set_clock(&tm, board_clock_hz));
  for (uint32_t frame = 0; frame < FRAMES; frame++) {
    uint32_t worked = update(frame);
    wait_for_retrace(worked + draw(frame));
    TRY(tickmark_frame(&tm));
  }
  *passed = 1;
  return tickmark_close(&tm);
}

void firmware_main(void) { board_run(&tm, run); }
