// What the examples need of a GameCube or Wii: its screen and its counters.

#include <stdio.h>

#include <gccore.h>
#include <tickmark_capture.h>
#include <tickmark_ogc.h>

static inline int32_t console_write(void *unused, const char *text, uint32_t length) {
  (void)unused;
  return tickmark_ogc_write(stdout, text, length);
}

static inline void console_start(void) {
  VIDEO_Init();
  GXRModeObj *mode = VIDEO_GetPreferredMode(NULL);
  void *screen = MEM_K0_TO_K1(SYS_AllocateFramebuffer(mode));
  CON_Init(screen, 0, 0, mode->fbWidth, mode->xfbHeight, mode->fbWidth * VI_DISPLAY_PIX_SZ);
  VIDEO_Configure(mode);
  VIDEO_SetNextFramebuffer(screen);
  VIDEO_SetBlack(false);
  VIDEO_Flush();
  printf("\n\n");
}

static inline tickmark_status console_open(tickmark_handle *tm) { return tickmark_open(tm, NULL, 0); }

// Run `dolphin-emu-nogui -C Logger.Logs.OSREPORT=True -e example.dol 2>&1 | tickmark top - --elf example.elf`.
static inline tickmark_status console_capture(tickmark_handle *tm, const char *events,
                                              uint64_t *memory, uint32_t words) {
  return tickmark_capture_to_dolphin(tm, events, memory, words);
}

static inline void console_wait_for_retrace(void) { VIDEO_WaitVSync(); }

// Shows the text for half a minute, or until RESET is pressed.
static inline int console_close(tickmark_handle *tm) {
  tickmark_close(tm);
  for (int frame = 0; frame < 1800 && !SYS_ResetButtonDown(); frame++) VIDEO_WaitVSync();
  return 0;
}
