// Counts one update, into ux0:data/tickmark.txt. A retail unit needs libperf's kernel plugin.

#include <stdio.h>

#include <psp2/kernel/modulemgr.h>
#include <tickmark.h>

static tickmark_handle tm;

static int32_t print(void *file, const char *text, uint32_t length) {
  return fwrite(text, 1, length, file) != length;
}

static void update_world(void) {
  static volatile float position;
  for (int step = 0; step < 100000; step++) {
    position += 0.5f;
  }
}

static tickmark_status count_update(void) {
  tickmark_status status = tickmark_select(&tm, "cycles,branch-misses");
  if (status == TICKMARK_OK) status = tickmark_start(&tm);
  update_world();
  if (status == TICKMARK_OK) status = tickmark_stop(&tm);
  return status;
}

int main(void) {
  FILE *file = fopen("ux0:data/tickmark.txt", "w");
  if (!file) return 1;

  int status = 0;
  SceUID module = sceKernelLoadStartModule("app0:libperf.suprx", 0, NULL, 0, NULL, &status);
  if (tickmark_open_vita(&tm, module, status, 0) || count_update() ||
      tickmark_report_counts(&tm, print, file)) {
    tickmark_report_error(&tm, print, file);
  }
  tickmark_close(&tm);
  return fclose(file) != 0;
}
