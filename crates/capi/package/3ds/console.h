// What the examples need of a 3DS: its top screen and its counters. Run them under Luma3DS.

#include <stdio.h>

#include <3ds.h>
#include <tickmark.h>

static inline int32_t console_write(void *unused, const char *text, uint32_t length) {
  (void)unused;
  return fwrite(text, 1, length, stdout) != length;
}

static inline tickmark_status console_open(tickmark_handle *tm) {
  gfxInitDefault();
  consoleInit(GFX_TOP, NULL);
  return tickmark_open(tm, NULL, 0);
}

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
