// A Malta board with a MIPS 74K.

#include "hardware.h"

#define UART_DATA REGISTER(uint8_t, 0xB80003F8)
#define UART_STATUS REGISTER(uint8_t, 0xB80003FD)
#define SOFT_RESET REGISTER(uint32_t, 0xBF000500)

enum { TRANSMIT_EMPTY = 1 << 5, RESET_KEY = 0x42 };

const uint32_t board_clock_hz = 320000000;

int32_t board_write(void *context, const char *text, uint32_t length) {
  (void)context;
  for (uint32_t at = 0; at < length; at++) {
    while (!(UART_STATUS & TRANSMIT_EMPTY)) {
    }
    UART_DATA = (uint8_t)text[at];
  }
  return 0;
}

void board_exit(void) {
  SOFT_RESET = RESET_KEY;
  for (;;) {
  }
}
