// What the examples need of a Wii U: its screens and its counters.

#include <coreinit/thread.h>
#include <coreinit/time.h>
#include <tickmark_capture.h>
#include <whb/log.h>
#include <whb/log_console.h>
#include <whb/proc.h>

// wut's console takes whole lines.
static inline int32_t console_write(void *unused, const char *text, uint32_t length) {
  static char line[128];
  static uint32_t used;
  (void)unused;
  for (uint32_t at = 0; at < length; at++) {
    if (text[at] != '\n') line[used++] = text[at];
    if (text[at] == '\n' || used == sizeof line - 1) {
      line[used] = '\0';
      WHBLogWrite(line);
      used = 0;
    }
  }
  return 0;
}

static inline void console_start(void) {
  WHBProcInit();
  WHBLogConsoleInit();
}

static inline tickmark_status console_open(tickmark_handle *tm) {
  // Each core has its own counters.
  OSSetThreadAffinity(OSGetCurrentThread(), OS_THREAD_ATTRIB_AFFINITY_CPU1);
  return tickmark_open(tm, NULL, 0);
}

// Run `tickmark top --udp 0.0.0.0:4405`.
static inline tickmark_status console_capture(tickmark_handle *tm, const char *events,
                                              uint64_t *memory, uint32_t words) {
  return tickmark_capture_to_udp_log(tm, events, memory, words);
}

// The text screen has no such wait. A game would call GX2WaitForVsync.
static inline void console_wait_for_retrace(void) {
  OSTime period = OSTimerClockSpeed / 60;
  OSSleepTicks(period - OSGetSystemTime() % period);
}

// Shows the text until the program is closed.
static inline int console_close(tickmark_handle *tm) {
  tickmark_close(tm);
  while (WHBProcIsRunning()) {
    WHBLogConsoleDraw();
  }
  WHBLogConsoleFree();
  WHBProcShutdown();
  return 0;
}
