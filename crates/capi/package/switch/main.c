// Counts one update, and shows the counts until + is pressed. It needs enable_user_pmu_access=1 under
// [exosphere] in the SD card's exosphere.ini.

#include <stdio.h>

#include <switch.h>
#include <tickmark.h>

static tickmark_handle tm;

static int32_t print(void *file, const char *text, uint32_t length) {
  return fwrite(text, 1, length, file) != length;
}

static void update_world(void *position) {
  for (int step = 0; step < 100000; step++) {
    *(volatile float *)position += 0.5f;
  }
}

static tickmark_status count_update(void) {
  float position = 0;
  tickmark_status status = tickmark_select(&tm, "cycles:u,instructions:u");
  if (status == TICKMARK_OK) status = tickmark_start(&tm);
  update_world(&position);
  return status == TICKMARK_OK ? tickmark_stop(&tm) : status;
}

int main(void) {
  PadState pad;
  consoleInit(NULL);
  padConfigureInput(1, HidNpadStyleSet_NpadStandard);
  padInitializeDefault(&pad);

  // Each core has its own counters, so the thread must stay on one.
  u32 core = svcGetCurrentProcessorNumber();
  svcSetThreadCoreMask(CUR_THREAD_HANDLE, core, 1u << core);

  if (tickmark_open(&tm, NULL, 0) || count_update() || tickmark_report_counts(&tm, print, stdout)) {
    tickmark_report_error(&tm, print, stdout);
  }
  tickmark_close(&tm);

  while (appletMainLoop() && !(padGetButtonsDown(&pad) & HidNpadButton_Plus)) {
    consoleUpdate(NULL);
    padUpdate(&pad);
  }
  consoleExit(NULL);
  return 0;
}
