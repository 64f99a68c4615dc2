// Counts two loops, one three times as long as the other, and checks that the counts say so.
//
//     cargo xtask run virt-a7 c-stat

#include "boards/board.h"

static tickmark_handle tm;

// Counts the loop in three spans, which add up.
static tickmark_status count_loop(uint32_t turns, tickmark_count counts[3]) {
  TRY(tickmark_reset(&tm));
  for (int span = 0; span < 3; span++) {
    TRY(tickmark_start(&tm));
    spin(turns);
    TRY(tickmark_stop(&tm));
  }
  return tickmark_read(&tm, counts, 3);
}

static tickmark_status run(int *passed) {
  uint32_t verdict;
  tickmark_count brief[3], lengthy[3];

  TRY(board_open(&tm));
  TRY(tickmark_self_test(&tm, &verdict, board_write, 0));
  TRY(tickmark_set_clock(&tm, board_clock_hz));
  TRY(tickmark_select(&tm, "cycles,instructions,branch-misses"));
  TRY(count_loop(10000, brief));
  TRY(count_loop(30000, lengthy));
  TRY(tickmark_report_counts(&tm, board_write, 0));

  TRY(tickmark_log_begin(&tm, board_write, 0));
  TRY(tickmark_log_counts(&tm, "loop"));
  TRY(tickmark_log_end(&tm));

  *passed = verdict == TICKMARK_VERDICT_WORKING && brief[0].is_exact && lengthy[0].is_exact &&
            lengthy[0].value * 10 > brief[0].value * 29 &&
            lengthy[0].value * 10 < brief[0].value * 31;
  return tickmark_close(&tm);
}

void firmware_main(void) { board_run(&tm, run); }
