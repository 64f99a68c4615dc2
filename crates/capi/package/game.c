// Captures ten seconds of a game's loop. console.h chooses the channel, and says how to read it.

#include <stddef.h>

#include "console.h"

static tickmark_handle tm;
static uint64_t memory[TICKMARK_CAPTURE_WORDS(16, 2)];
static volatile float position;

static void update(int frame) {
  TICKMARK_REGION(&tm, "update");
  // One frame a second is slow, for the command to find.
  int steps = frame % 60 == 59 ? 150000 : 50000;
  for (int step = 0; step < steps; step++) position += 0.5f;
}

static void draw(void) {
  TICKMARK_REGION(&tm, "draw");
  for (int step = 0; step < 30000; step++) position -= 1.5f;
}

static void present(void) {
  TICKMARK_WAIT(&tm, "vsync");
  console_wait_for_retrace();
}

int main(void) {
  console_start();
  // The game runs with or without its capture.
  if (console_capture(&tm, "cycles,instructions", memory, sizeof memory / 8)) {
    tickmark_report_error(&tm, console_write, NULL);
  }
  for (int frame = 0; frame < 600; frame++) {
    update(frame);
    draw();
    present();
    tickmark_frame(&tm);
  }
  tickmark_report_regions(&tm, console_write, NULL);
  return console_close(&tm);
}
