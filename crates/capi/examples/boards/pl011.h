// ARM's PL011 UART. Define UART_BASE first.

#include "hardware.h"

#define UART_DATA REGISTER(uint32_t, UART_BASE)
#define UART_FLAGS REGISTER(uint32_t, UART_BASE + 0x18)
#define UART_CONTROL REGISTER(uint32_t, UART_BASE + 0x30)

enum { TRANSMIT_FULL = 1 << 5, ENABLE_AND_TRANSMIT = 1 | 1 << 8 };

static void uart_put(char letter) {
  while (UART_FLAGS & TRANSMIT_FULL) {
  }
  UART_DATA = (uint8_t)letter;
}
