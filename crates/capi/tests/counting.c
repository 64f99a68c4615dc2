#include "check.h"

static void every_core_counts_past_32_bits(const char *core) {
  uint32_t verdict;
  reopen(core);
  CHECK(strcmp(tickmark_core(&tm), core) == 0);
  OK(tickmark_self_test(&tm, &verdict, capture, printed));
  EQUAL(verdict, TICKMARK_VERDICT_WORKING);
  CHECK(was_printed("counters: working\n"));

  OK(tickmark_select(&tm, "cycles"));
  OK(tickmark_start(&tm));
  for (int lap = 0; lap < 100; lap++) {
    emit("cycles", 100000000);
    OK(tickmark_accumulate(&tm));
  }
  OK(tickmark_stop(&tm));
  EQUAL(total().value, 10000000000);
  CHECK(total().is_exact && total().has_value && total().coverage == 10000);
}

static void spans_add_up_until_reset(void) {
  reopen(NULL);
  CHECK(strcmp(tickmark_core(&tm), "arm1176") == 0);
  OK(tickmark_select(&tm, "dcache-miss"));
  for (int span = 0; span < 2; span++) {
    OK(tickmark_start(&tm));
    emit("dcache-miss", 7);
    OK(tickmark_stop(&tm));
    emit("dcache-miss", 100);
    OK(tickmark_accumulate(&tm));
  }
  EQUAL(total().value, 14);
  OK(tickmark_start(&tm));
  emit("dcache-miss", 5);
  OK(tickmark_reset(&tm));
  emit("dcache-miss", 3);
  EQUAL(total().value, 3);
}

static void counts_carry_their_marks(void) {
  tickmark_count counts[2];
  reopen("arm1176");
  OK(tickmark_select(&tm, "cycles,LLC-load-misses"));
  OK(tickmark_start(&tm));
  emit("cycles", (3ull << 32) + 5);
  OK(tickmark_read(&tm, counts, 2));
  EQUAL(counts[0].marks, TICKMARK_MARK_POSSIBLY_WRAPPED);
  CHECK(counts[0].has_value && !counts[0].is_exact);
  EQUAL(counts[1].marks, TICKMARK_MARK_UNSUPPORTED);
  CHECK(!counts[1].has_value && !counts[1].is_exact && counts[1].value == 0);
}

static void the_self_test_finds_dead_counters(void) {
  uint32_t verdict;
  reopen("cortex_a7");
  OK(tickmark_mock_silence(&tm, "cycles"));
  OK(tickmark_self_test(&tm, &verdict, NULL, NULL));
  CHECK(verdict == TICKMARK_VERDICT_NOT_COUNTING || verdict == TICKMARK_VERDICT_PARTLY_WORKING);
}

static void work(void *times) {
  emit("instructions", *(uint64_t *)times);
  REFUSED(tickmark_close(&tm), BUSY);
}

static void measure_leaves_the_totals_alone(void) {
  tickmark_count count;
  uint64_t times = 42;
  reopen("gekko");
  OK(tickmark_select(&tm, "instructions"));
  OK(tickmark_measure(&tm, work, &times, &count, 1));
  CHECK(count.is_exact && count.value == 42);
  EQUAL(total().value, 0);
}

static void the_table_shows_metrics_and_times(void) {
  reopen("arm1176");
  OK(tickmark_set_clock(&tm, 700000000));
  OK(tickmark_select(&tm, "cycles,instructions"));
  OK(tickmark_start(&tm));
  emit("cycles", 1400000);
  emit("instructions", 700000);
  OK(tickmark_report_counts(&tm, capture, printed));
  CHECK(was_printed("1,400,000  cycles") && was_printed("2.000 ms"));
  CHECK(was_printed("0.50 per cycle\n"));
}

static void perfs_and_papis_names_are_taken(void) {
  tickmark_count counts[4];
  reopen("cortex_a7");
  OK(tickmark_select(&tm, "cache-misses,armv7_cortex_a7/event=0x10,name=x/uk,PAPI_TOT_INS,task-clock"));
  OK(tickmark_start(&tm));
  emit("L1D_CACHE_REFILL", 7);
  emit("BR_MIS_PRED", 9);
  emit("INST_RETIRED", 1000);
  OK(tickmark_read(&tm, counts, 4));
  CHECK(counts[0].value == 7 && counts[1].value == 9 && counts[2].value == 1000);
  EQUAL(counts[3].marks, TICKMARK_MARK_UNSUPPORTED);
  OK(tickmark_report_counts(&tm, capture, printed));
  CHECK(was_printed("7  cache-misses") && was_printed("task-clock"));
  OK(tickmark_stop(&tm));
  REFUSED(tickmark_select(&tm, "armv7_cortex_a9/cycles/"), OTHER_CORE);
  REFUSED(tickmark_select(&tm, "cpu/cycles"), UNKNOWN_EVENT);
}

static void accumulate_from_a_timer(void *landings) {
  REFUSED(tickmark_accumulate(&tm), BUSY);
  ++*(int *)landings;
}

static void a_handler_inside_a_call_is_refused_and_harmless(void) {
  int landings = 0;
  reopen("cortex_a9");
  OK(tickmark_select(&tm, "branch-misses"));
  OK(tickmark_mock_on_access(&tm, accumulate_from_a_timer, &landings));
  OK(tickmark_start(&tm));
  emit("branch-misses", 9);
  OK(tickmark_stop(&tm));
  OK(tickmark_mock_on_access(&tm, NULL, NULL));
  CHECK(landings > 10);
  EQUAL(total().value, 9);
}

int main(void) {
  static const char *const cores[] = {CORES};
  for (uint32_t core = 0; core < LENGTH(cores); core++) {
    every_core_counts_past_32_bits(cores[core]);
  }
  spans_add_up_until_reset();
  counts_carry_their_marks();
  the_self_test_finds_dead_counters();
  measure_leaves_the_totals_alone();
  the_table_shows_metrics_and_times();
  perfs_and_papis_names_are_taken();
  a_handler_inside_a_call_is_refused_and_harmless();
  return 0;
}
