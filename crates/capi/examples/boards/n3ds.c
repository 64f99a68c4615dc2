// A 3DS application, with no SDK: it makes its system calls itself.

#include "hardware.h"

const uint32_t board_clock_hz = 268111856;

// svcOutputDebugString
int32_t board_write(void *context, const char *text, uint32_t length) {
  register const char *r0 __asm__("r0") = text;
  register uint32_t r1 __asm__("r1") = length;
  (void)context;
  __asm__ volatile("svc 0x3D" : "+r"(r0), "+r"(r1) : : "r2", "r3", "r12", "cc", "memory");
  return 0;
}

// svcExitProcess
void board_exit(void) { __asm__ volatile("svc 0x03"); }
