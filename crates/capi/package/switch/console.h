// What the examples need of a Switch: its screen and its counters. They need
// enable_user_pmu_access=1 under [exosphere] in the SD card's exosphere.ini.

#include <stdio.h>

#include <switch.h>
#include <tickmark.h>

static inline int32_t console_write(void *unused, const char *text, uint32_t length) {
  (void)unused;
  return fwrite(text, 1, length, stdout) != length;
}

static inline tickmark_status console_open(tickmark_handle *tm) {
  consoleInit(NULL);
  // Each core has its own counters, so the thread must stay on one.
  u32 core = svcGetCurrentProcessorNumber();
  svcSetThreadCoreMask(CUR_THREAD_HANDLE, core, 1u << core);
  return tickmark_open(tm, NULL, 0);
}

// Shows the text until + is pressed.
static inline int console_close(tickmark_handle *tm) {
  tickmark_close(tm);
  PadState pad;
  padConfigureInput(1, HidNpadStyleSet_NpadStandard);
  padInitializeDefault(&pad);
  while (appletMainLoop() && !(padGetButtonsDown(&pad) & HidNpadButton_Plus)) {
    consoleUpdate(NULL);
    padUpdate(&pad);
  }
  consoleExit(NULL);
  return 0;
}
