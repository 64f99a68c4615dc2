// A clock of the program's in place of counters. It prints a log.

#include "check.h"

static uint64_t now;
static tickmark_node nodes[TICKMARK_REGION_NODES(4, 2)];

static uint64_t microseconds(void) { return ++now; }
static uint64_t systick(void) { return 9999 - microseconds() % 10000; }
static uint64_t stuck(void) { return 7; }

static void pass(void *ticks) { now += *(uint64_t *)ticks; }

static void open_microseconds(void) {
  tickmark_close(&tm);
  printed[printed_length = 0] = 0;
  OK(tickmark_open_clock(&tm, microseconds, 1000000, UINT64_MAX, 0));
}

static void refusals(void) {
  REFUSED(tickmark_open(&tm, "clock", 0), CLOCK_NEEDED);
  REFUSED(tickmark_open_clock(&tm, NULL, 1000, UINT64_MAX, 0), NULL);
  REFUSED(tickmark_open_clock(&tm, microseconds, 0, UINT64_MAX, 0), OUT_OF_RANGE);
  REFUSED(tickmark_open_clock(&tm, microseconds, 1000, 0, 0), OUT_OF_RANGE);
  REFUSED(tickmark_open_clock(&tm, microseconds, 1000, UINT64_MAX, TICKMARK_OPEN_LOCK_HELD), BAD_FLAGS);
  REFUSED(tickmark_open_clock(&tm, stuck, 1000000, UINT64_MAX, 0), CLOCK_STOPPED);
  REFUSED(tickmark_open_clock(&tm, systick, 1000000, 9999, 0), CLOCK_ERRATIC);
  OK(tickmark_report_error(&tm, capture, printed));
  CHECK(was_printed("runs the wrong way"));
  open_microseconds();
  CHECK(strcmp(tickmark_core(&tm), "clock") == 0);
  REFUSED(tickmark_mock_emit(&tm, "time", 1), NOT_ON_PLATFORM);
}

static void totals(void) {
  tickmark_count counts[2];
  uint64_t ticks = 90000000;
  open_microseconds();
  OK(tickmark_select(&tm, "time,cycles"));
  OK(tickmark_measure(&tm, pass, &ticks, counts, 2));
  CHECK(counts[0].is_exact && counts[0].value == 90000000000);
  EQUAL(counts[1].marks, TICKMARK_MARK_UNSUPPORTED);

  OK(tickmark_start(&tm));
  now += ticks;
  OK(tickmark_stop(&tm));
  OK(tickmark_report_counts(&tm, capture, printed));
  CHECK(was_printed("90.000 s  time"));

  OK(tickmark_start(&tm));
  now -= 100;
  REFUSED(tickmark_stop(&tm), DISTURBED);
  CHECK(total().marks & TICKMARK_MARK_DISTURBED);
}

static void counting_down(void) {
  tickmark_count count;
  uint64_t ticks = 4000;
  tickmark_close(&tm);
  OK(tickmark_open_clock(&tm, systick, 1000000, 9999, TICKMARK_OPEN_COUNTS_DOWN));
  OK(tickmark_select(&tm, "time"));
  for (int laps = 0; laps < 3; laps++) {
    OK(tickmark_measure(&tm, pass, &ticks, &count, 1));
    CHECK(count.value == 4000000 && count.marks == TICKMARK_MARK_WRAP_UNKNOWN);
  }
}

static void a_switch_takes_the_other_threads_time_out(void) {
  static tickmark_threads threads;
  tickmark_region region;
  open_microseconds();
  OK(tickmark_regions_begin(&tm, "time", nodes, LENGTH(nodes)));
  OK(tickmark_threads_join(&threads, &tm));
  const tickmark_ticket *ticket = tickmark_threads_enter(&threads, "update");
  now += 1000;
  OK(tickmark_threads_switch(&threads, 1));
  now += 50000;
  OK(tickmark_threads_switch(&threads, 0));
  tickmark_threads_exit(&threads, ticket);
  OK(tickmark_region_read(&tm, 1, 0, &region));
  CHECK(region.total.is_exact && region.total.value / 100000 == 10);
}

static void a_console_game_is_timed(void) {
  static uint64_t ring[TICKMARK_HISTORY_WORDS(4, 2, 2)];
  tickmark_region region;
  open_microseconds();
  OK(tickmark_regions_begin(&tm, "cycles,instructions", nodes, LENGTH(nodes)));
  OK(tickmark_history_begin(&tm, ring, LENGTH(ring)));
  {
    TICKMARK_REGION(&tm, "physics");
    now += 6000000;
  }
  OK(tickmark_frame(&tm));
  OK(tickmark_region_read(&tm, 1, 0, &region));
  EQUAL(region.total.marks, TICKMARK_MARK_UNSUPPORTED);
  OK(tickmark_region_read(&tm, 1, 2, &region));
  CHECK(region.worst.is_exact && region.worst.value == 6000000000);

  OK(tickmark_log_begin(&tm, capture, printed));
  OK(tickmark_log_frames(&tm, "game"));
  OK(tickmark_log_regions(&tm, "game"));
  OK(tickmark_log_end(&tm));
  fputs(printed, stdout);
}

int main(void) {
  refusals();
  totals();
  counting_down();
  a_switch_takes_the_other_threads_time_out();
  a_console_game_is_timed();
  return tickmark_close(&tm);
}
