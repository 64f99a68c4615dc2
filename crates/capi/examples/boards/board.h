// What the examples need of a board. In a real program the SDK provides it.

#ifndef BOARD_H
#define BOARD_H

#include "tickmark.h"

#define REGISTER(type, address) (*(volatile type *)(address))

// Returns from the calling function if a call fails.
#define TRY(call)                      \
  do {                                 \
    tickmark_status outcome_ = (call); \
    if (outcome_ != TICKMARK_OK) {     \
      return outcome_;                 \
    }                                  \
  } while (0)

extern const uint32_t board_clock_hz;

tickmark_status board_open(tickmark_handle *tm);

// A tickmark_write_fn.
int32_t board_write(void *context, const char *text, uint32_t length);

// Has the counters' interrupt call `handler` with the interrupted address.
void board_route_overflow(void (*handler)(uint32_t address));

void board_exit(void);

// Runs an example, prints any error and the verdict, and ends the run.
void board_run(tickmark_handle *tm, tickmark_status (*example)(int *passed));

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
