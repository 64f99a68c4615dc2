// What the examples need of a Switch: its screen and its counters. They need
// enable_user_pmu_access=1 under [exosphere] in the SD card's exosphere.ini.

#include <stdio.h>

#include <switch.h>
#include <tickmark_capture.h>

static inline int32_t console_write(void *unused, const char *text, uint32_t length) {
  (void)unused;
  return fwrite(text, 1, length, stdout) != length;
}

static inline void console_start(void) { consoleInit(NULL); }

static inline tickmark_status console_open(tickmark_handle *tm) {
  // Each core has its own counters, so the thread must stay on one.
  u32 core = svcGetCurrentProcessorNumber();
  svcSetThreadCoreMask(CUR_THREAD_HANDLE, core, 1u << core);
  return tickmark_open(tm, NULL, 0);
}

// Run `tickmark top --tcp 0.0.0.0:28771`, and then `nxlink example.nro`.
static inline tickmark_status console_capture(tickmark_handle *tm, const char *events,
                                              uint64_t *memory, uint32_t words) {
  return tickmark_capture_to_nxlink(tm, events, memory, words);
}

static inline void console_wait_for_retrace(void) { consoleUpdate(NULL); }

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
