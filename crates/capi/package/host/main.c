// Counts on a model of a Gekko, where only what a test emits is counted.

#include <stdio.h>

#include <tickmark.h>

static tickmark_handle tm;

static int32_t print(void *file, const char *text, uint32_t length) {
  return fwrite(text, 1, length, file) != length;
}

int main(void) {
  if (tickmark_open(&tm, "gekko", 0) || tickmark_select(&tm, "cycles,instructions") ||
      tickmark_start(&tm) || tickmark_mock_emit(&tm, "cycles", 1200) ||
      tickmark_mock_emit(&tm, "instructions", 800) || tickmark_stop(&tm) ||
      tickmark_report_counts(&tm, print, stdout)) {
    tickmark_report_error(&tm, print, stderr);
    return 1;
  }
  return tickmark_close(&tm) != TICKMARK_OK;
}
