// Profiles a second of frames, and shows the regions. The samples go to Dolphin's log:
//
//     tickmark report dolphin.log --elf example.elf

#include <stddef.h>

#include "console.h"

static tickmark_handle tm;
static tickmark_node nodes[16];
static tickmark_slot slots[256];
static volatile float position;

static void physics(void) {
  TICKMARK_REGION(&tm, "physics");
  for (int step = 0; step < 90000; step++) position += 0.5f;
}

static void draw(void) {
  TICKMARK_REGION(&tm, "draw");
  for (int step = 0; step < 30000; step++) position -= 1.5f;
}

static tickmark_status run_frames(void) {
  tickmark_status status = TICKMARK_OK;
  for (int frame = 0; frame < 60 && status == TICKMARK_OK; frame++) {
    physics();
    draw();
    VIDEO_WaitVSync();
    status = tickmark_frame(&tm);
    if (status == TICKMARK_OK) status = tickmark_log_samples(&tm);
  }
  return status;
}

int main(void) {
  if (console_open(&tm) || tickmark_log_begin(&tm, tickmark_ogc_write, NULL) ||
      TICKMARK_LOG_PROGRAM(&tm) ||
      tickmark_regions_begin(&tm, "cycles", nodes, 16) || tickmark_sampling_buffer(&tm, slots, 256) ||
      tickmark_ogc_sampling_start(&tm, 997) || run_frames() || tickmark_log_regions(&tm, "example") ||
      tickmark_log_end(&tm) || tickmark_report_regions(&tm, console_write, NULL)) {
    tickmark_report_error(&tm, console_write, NULL);
  }
  tickmark_ogc_sampling_stop(&tm);
  return console_close(&tm);
}
