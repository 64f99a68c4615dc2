// Counts one update, and shows the counts until the program is closed.

#include <coreinit/thread.h>
#include <tickmark.h>
#include <whb/log.h>
#include <whb/log_console.h>
#include <whb/proc.h>

static tickmark_handle tm;

// wut's console takes whole lines.
static int32_t print(void *unused, const char *text, uint32_t length) {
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
  if (status == TICKMARK_OK) status = tickmark_stop(&tm);
  return status;
}

int main(void) {
  WHBProcInit();
  WHBLogConsoleInit();

  // Each core has its own counters.
  OSSetThreadAffinity(OSGetCurrentThread(), OS_THREAD_ATTRIB_AFFINITY_CPU1);
  if (tickmark_open(&tm, NULL, 0) || count_update() || tickmark_report_counts(&tm, print, NULL)) {
    tickmark_report_error(&tm, print, NULL);
  }
  tickmark_close(&tm);

  while (WHBProcIsRunning()) {
    WHBLogConsoleDraw();
  }
  WHBLogConsoleFree();
  WHBProcShutdown();
  return 0;
}
