// What the examples need of a board. In a real program the SDK provides it.

#ifndef HARDWARE_H
#define HARDWARE_H

#include <stdint.h>

#define REGISTER(type, address) (*(volatile type *)(address))

extern const uint32_t board_clock_hz;

// A tickmark_write_fn.
int32_t board_write(void *context, const char *text, uint32_t length);

// Has the counters' interrupt call `handler` with the interrupted code's registers.
void board_route_overflow(void (*handler)(uintptr_t pc, uintptr_t lr, uintptr_t sp, uintptr_t fp));

void board_exit(void);

// The start-up code calls this.
void firmware_main(void);

// Work to count.
static inline void spin(uint32_t turns) {
  volatile uint32_t word = 0;
  while (turns-- > 0) {
    word = word + 1;
  }
}

#endif
