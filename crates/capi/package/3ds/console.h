// What the examples need of a 3DS: its top screen and its counters. Run them under Luma3DS.

#include <stdio.h>

#include <3ds.h>
#include <tickmark_capture.h>

static inline int32_t console_write(void *unused, const char *text, uint32_t length) {
  (void)unused;
  return fwrite(text, 1, length, stdout) != length;
}

static inline void console_start(void) {
  gfxInitDefault();
  consoleInit(GFX_TOP, NULL);
}

static inline tickmark_status console_open(tickmark_handle *tm) { return tickmark_open(tm, NULL, 0); }

// Run `tickmark top --tcp 0.0.0.0:17491`, and then `3dslink example.3dsx`.
static inline tickmark_status console_capture(tickmark_handle *tm, const char *events,
                                              uint64_t *memory, uint32_t words) {
  return tickmark_capture_to_3dslink(tm, events, memory, words);
}

static inline void console_wait_for_retrace(void) { gspWaitForVBlank(); }

// Frees the kernel's lock on the counters, and shows the text until START is pressed.
static inline int console_close(tickmark_handle *tm) {
  tickmark_close(tm);
  while (aptMainLoop() && !(hidKeysDown() & KEY_START)) {
    gspWaitForVBlank();
    hidScanInput();
  }
  gfxExit();
  return 0;
}
