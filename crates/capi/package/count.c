// Counts one update, and shows the counts.

#include <stddef.h>

#include "console.h"

static tickmark_handle tm;

static void update_world(void) {
  static volatile float position;
  for (int step = 0; step < 100000; step++) {
    position += 0.5f;
  }
}

static tickmark_status count_update(void) {
  tickmark_status status = tickmark_select(&tm, "cycles,instructions");
  if (status == TICKMARK_OK) status = tickmark_start(&tm);
  update_world();
  return status == TICKMARK_OK ? tickmark_stop(&tm) : status;
}

int main(void) {
  if (console_open(&tm) || count_update() || tickmark_report_counts(&tm, console_write, NULL)) {
    tickmark_report_error(&tm, console_write, NULL);
  }
  return console_close(&tm);
}
