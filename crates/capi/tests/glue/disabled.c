// Every call that begins a capture, switched off.

#define TICKMARK_DISABLE
#include <tickmark_capture.h>

int begin(tickmark_handle *tm, uint64_t *memory) {
  return tickmark_capture_to_file(tm, "cycles", memory, 1, "game.log") ||
         tickmark_capture_to_udp(tm, "cycles", memory, 1, "127.0.0.1", 1) ||
         tickmark_capture_to_tcp(tm, "cycles", memory, 1, "127.0.0.1", 1) ||
         tickmark_capture_to_dolphin(tm, "cycles", memory, 1) ||
         tickmark_capture_to_sd(tm, "cycles", memory, 1, "sd:/game.log") ||
         tickmark_capture_to_gecko(tm, "cycles", memory, 1, 1) ||
         tickmark_capture_to_3dslink(tm, "cycles", memory, 1) ||
         tickmark_capture_to_nxlink(tm, "cycles", memory, 1) ||
         tickmark_capture_to_udp_log(tm, "cycles", memory, 1);
}
