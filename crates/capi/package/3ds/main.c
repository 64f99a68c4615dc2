// Counts one update, and shows the counts until START is pressed. Run it under Luma3DS.

#include <stdio.h>

#include <3ds.h>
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
  tickmark_status status = tickmark_select(&tm, "cycles,instructions");
  if (status == TICKMARK_OK) status = tickmark_start(&tm);
  update_world();
  if (status == TICKMARK_OK) status = tickmark_stop(&tm);
  return status;
}

int main(void) {
  gfxInitDefault();
  consoleInit(GFX_TOP, NULL);

  if (tickmark_open(&tm, NULL, 0) || count_update() || tickmark_report_counts(&tm, print, stdout)) {
    tickmark_report_error(&tm, print, stdout);
  }
  // This frees the kernel's lock on the counters.
  tickmark_close(&tm);

  while (aptMainLoop() && !(hidKeysDown() & KEY_START)) {
    gspWaitForVBlank();
    hidScanInput();
  }
  gfxExit();
  return 0;
}
