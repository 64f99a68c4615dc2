// The UART and the way out that ARM's emulated boards share. Define UART_BASE first.

#include "pl011.h"
#include "semihosting.h"

int32_t board_write(void *context, const char *text, uint32_t length) {
  (void)context;
  UART_CONTROL = ENABLE_AND_TRANSMIT;
  for (uint32_t at = 0; at < length; at++) {
    uart_put(text[at]);
  }
  return 0;
}
