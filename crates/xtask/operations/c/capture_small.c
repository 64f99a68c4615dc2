// The least that a program links to capture frames with an archive.

#include "open.h"

static tickmark_handle tm;
static uint64_t memory[TICKMARK_CAPTURE_WORDS(8, 2)];

int capture(const char *events, tickmark_write_fn write) {
  if (OPEN(&tm) || tickmark_capture_begin(&tm, events, memory, sizeof memory / 8, write, NULL)) return 1;
  {
    TICKMARK_REGION(&tm, "region");
  }
  return tickmark_frame(&tm) || tickmark_close(&tm);
}
