// What an AArch64 archive does at EL0, where a privileged instruction would end the run. It runs on a
// Cortex-A72 in QEMU, and takes the place of an example.

#include "../examples/boards/board.h"

#ifndef CORE
#define CORE "pi4"
#define NO_INTERRUPT TICKMARK_ERROR_UNPRIVILEGED
#else
#define NO_INTERRUPT TICKMARK_ERROR_NOT_ON_PLATFORM
#endif

static tickmark_handle tm;
static tickmark_slot slots[8];
static tickmark_node nodes[4];

static void halve(void *number) { *(volatile double *)number /= 2; }

static tickmark_status run(int *passed) {
  static volatile double seed = 5;
  double kept = seed * 3, halved = seed;
  tickmark_count count;
  tickmark_region region;

  TRY(tickmark_open(&tm, CORE, TICKMARK_OPEN_USER_MODE));
  TRY(tickmark_select(&tm, "instructions:u"));
  TRY(tickmark_measure(&tm, halve, &halved, &count, 1));
  TRY(tickmark_sampling_buffer(&tm, slots, 8));
  *passed = tickmark_sampling_start(&tm, "cycles", 1000) == NO_INTERRUPT;

  TRY(tickmark_regions_begin(&tm, "instructions", nodes, 4));
  {
    TICKMARK_REGION(&tm, "spin");
    spin(1000);
  }
  TRY(tickmark_region_read(&tm, 1, 0, &region));
  *passed = *passed && count.is_exact && count.value > 0 && count.value < 10 &&
            region.total.value >= 3000 && kept == 15 && halved == 2.5;
  return tickmark_close(&tm);
}

void firmware_main(void) { board_run(&tm, run); }
