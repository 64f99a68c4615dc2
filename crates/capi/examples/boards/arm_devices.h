// The UART and the way out that ARM's two emulated boards share. Define UART_BASE first.

#include "pl011.h"

enum { SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

int32_t board_write(void *context, const char *text, uint32_t length) {
  (void)context;
  UART_CONTROL = ENABLE_AND_TRANSMIT;
  for (uint32_t at = 0; at < length; at++) {
    uart_put(text[at]);
  }
  return 0;
}

// By semihosting. Inlined into Thumb code, the call would not assemble.
__attribute__((noinline, target("arm"))) void board_exit(void) {
  register uint32_t operation __asm__("r0") = SYS_EXIT;
  register uint32_t reason __asm__("r1") = APPLICATION_EXIT;
  __asm__ volatile("svc 0x123456" : : "r"(operation), "r"(reason) : "memory");
}
