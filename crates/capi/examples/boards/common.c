// What the boards share.

#include "board.h"

// The name of the core to open. With none, the ID register decides.
#ifndef CORE
#define CORE 0
#endif

// The Vita's board has its own.
__attribute__((weak)) tickmark_status board_open(tickmark_handle *tm) {
  return tickmark_open(tm, CORE, 0);
}

void board_run(tickmark_handle *tm, tickmark_status (*example)(int *passed)) {
  static const char pass[] = "verdict: pass\n", fail[] = "verdict: fail\n";
  int passed = 0;
  if (example(&passed) != TICKMARK_OK) {
    tickmark_report_error(tm, board_write, 0);
    passed = 0;
  }
  board_write(0, passed ? pass : fail, sizeof pass - 1);
  board_exit();
}
