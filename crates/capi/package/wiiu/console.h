// What the examples need of a Wii U: its screens and its counters.

#include <coreinit/thread.h>
#include <tickmark.h>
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

static inline tickmark_status console_open(tickmark_handle *tm) {
  WHBProcInit();
  WHBLogConsoleInit();
  // Each core has its own counters.
  OSSetThreadAffinity(OSGetCurrentThread(), OS_THREAD_ATTRIB_AFFINITY_CPU1);
  return tickmark_open(tm, NULL, 0);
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
