// QEMU's Cortex-R5, with RAM at address 0 and no device.

#include "semihosting.h"

const uint32_t board_clock_hz = 1000000000;

int32_t board_write(void *context, const char *text, uint32_t length) {
  (void)context;
  for (uint32_t at = 0; at < length; at++) {
    semihost(SYS_WRITEC, (uintptr_t)&text[at]);
  }
  return 0;
}
