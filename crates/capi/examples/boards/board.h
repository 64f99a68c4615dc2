// What the examples that link the archive have in common.

#ifndef BOARD_H
#define BOARD_H

#include "hardware.h"
#include "tickmark.h"

// Returns from the calling function if a call fails.
#define TRY(call)                      \
  do {                                 \
    tickmark_status outcome_ = (call); \
    if (outcome_ != TICKMARK_OK) {     \
      return outcome_;                 \
    }                                  \
  } while (0)

tickmark_status board_open(tickmark_handle *tm);

// From the link script.
extern const char __stack_bottom[], __stack_end[];

// Runs an example, prints any error and the verdict, and ends the run.
void board_run(tickmark_handle *tm, tickmark_status (*example)(int *passed));

#endif
