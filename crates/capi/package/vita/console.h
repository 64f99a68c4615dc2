// What the examples need of a Vita: the file ux0:data/tickmark.txt, since the SDK has no text
// screen, and its counters. A retail unit needs libperf's kernel plugin.

#include <stdio.h>
#include <stdlib.h>

#include <psp2/display.h>
#include <psp2/kernel/modulemgr.h>
#include <tickmark_capture.h>

static FILE *console_file;

static inline int32_t console_write(void *unused, const char *text, uint32_t length) {
  (void)unused;
  return fwrite(text, 1, length, console_file) != length;
}

static inline void console_start(void) {
  console_file = fopen("ux0:data/tickmark.txt", "w");
  if (!console_file) exit(1);
}

static inline tickmark_status console_open(tickmark_handle *tm) {
  int status = 0;
  SceUID module = sceKernelLoadStartModule("app0:libperf.suprx", 0, NULL, 0, NULL, &status);
  return tickmark_open_vita(tm, module, status, 0);
}

// Copy the file off the Vita, and run `tickmark frames tickmark.log`.
static inline tickmark_status console_capture(tickmark_handle *tm, const char *events,
                                              uint64_t *memory, uint32_t words) {
  return tickmark_capture_to_file(tm, events, memory, words, "ux0:data/tickmark.log");
}

static inline void console_wait_for_retrace(void) { sceDisplayWaitVblankStart(); }

static inline int console_close(tickmark_handle *tm) {
  tickmark_close(tm);
  return fclose(console_file) != 0;
}
