// The UART and the way out that ARM's two emulated boards share. Define UART_BASE first.

#include "board.h"

#define UART_DATA REGISTER(uint32_t, UART_BASE)
#define UART_FLAGS REGISTER(uint32_t, UART_BASE + 0x18)
#define UART_CONTROL REGISTER(uint32_t, UART_BASE + 0x30)

enum { TRANSMIT_FULL = 1 << 5, ENABLE_AND_TRANSMIT = 1 | 1 << 8 };
enum { SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

int32_t board_write(void *context, const char *text, uint32_t length) {
  (void)context;
  UART_CONTROL = ENABLE_AND_TRANSMIT;
  for (uint32_t at = 0; at < length; at++) {
    while (UART_FLAGS & TRANSMIT_FULL) {
    }
    UART_DATA = (uint8_t)text[at];
  }
  return 0;
}

// By semihosting. Inlined into Thumb code, the call would not assemble.
__attribute__((noinline, target("arm"))) void board_exit(void) {
  register uint32_t operation __asm__("r0") = SYS_EXIT;
  register uint32_t reason __asm__("r1") = APPLICATION_EXIT;
  __asm__ volatile("svc 0x123456" : : "r"(operation), "r"(reason) : "memory");
}
