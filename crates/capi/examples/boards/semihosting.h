// Calls to the emulator through ARM semihosting, and the way out by one of them.

#include "hardware.h"

enum { SYS_WRITEC = 0x03, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

#ifdef __aarch64__
void board_exit(void) {
  static const uint64_t reason_and_status[] = {APPLICATION_EXIT, 0};
  register uint64_t operation __asm__("x0") = SYS_EXIT;
  register const uint64_t *argument __asm__("x1") = reason_and_status;
  __asm__ volatile("hlt 0xF000" : "+r"(operation) : "r"(argument) : "memory");
}
#else
// Inlined into Thumb code, the call would not assemble.
__attribute__((noinline, target("arm"))) static void semihost(uint32_t number, uintptr_t word) {
  register uint32_t operation __asm__("r0") = number;
  register uintptr_t argument __asm__("r1") = word;
  __asm__ volatile("svc 0x123456" : "+r"(operation) : "r"(argument) : "lr", "memory");
}

void board_exit(void) { semihost(SYS_EXIT, APPLICATION_EXIT); }
#endif
