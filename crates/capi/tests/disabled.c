// With TICKMARK_DISABLE a program links with no archive, does its own work and is given no numbers.

#include "check.h"

// Other files could use these, so the compiler must keep them.
tickmark_handle shared = TICKMARK_INIT;
tickmark_node nodes[64];

static void count_call(void *calls) { ++*(int *)calls; }

static void has_no_value(tickmark_count count) {
  CHECK(!count.has_value && !count.is_exact && count.value == 0 && count.raw == 0);
  CHECK(count.marks == TICKMARK_MARK_NOT_COUNTING && count.coverage == 0);
}

static void counting(void) {
  tickmark_count counts[3];
  int calls = 0;
  memset(counts, 1, sizeof counts);
  OK(tickmark_select(&tm, "cycles,instructions"));
  OK(tickmark_start(&tm));
  OK(tickmark_stop(&tm));
  OK(tickmark_read(&tm, counts, 2));
  has_no_value(counts[0]);
  has_no_value(counts[1]);
  EQUAL(counts[2].has_value, 1);
  tickmark_read(&tm, NULL, 2);

  OK(tickmark_measure(&tm, count_call, &calls, counts, 3));
  EQUAL(calls, 1);
  has_no_value(counts[2]);
  OK(tickmark_mock_on_overflow(&tm, count_call, &calls));
  EQUAL(calls, 1);
}

static void regions(void) {
  tickmark_region region;
  memset(&region, 1, sizeof region);
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  TICKMARK_REGION(&tm, "outer");
  tickmark_region_exit(&tm, tickmark_region_enter(&tm, "inner"));
  OK(tickmark_frame(&tm));
  REFUSED(tickmark_region_read(&tm, 0, 0, &region), NO_SUCH_INDEX);
  has_no_value(region.total);
  has_no_value(region.own);
  has_no_value(region.worst);
  CHECK(region.calls == 0 && strcmp(region.name, "") == 0);
}

static void sampling(void) {
  tickmark_hit hits[4];
  uint32_t taken = 7, lost = 7;
  OK(tickmark_sampling_start_timer(&tm, 1000));
  EQUAL(tickmark_sample_overflow(&tm, 0x100), 0);
  OK(tickmark_sampling_drain(&tm, hits, LENGTH(hits), &taken));
  OK(tickmark_sampling_lost(&tm, &lost));
  CHECK(taken == 0 && lost == 0);
}

int main(void) {
  uint32_t verdict = TICKMARK_VERDICT_WORKING;
  CHECK(sizeof shared == 1 && sizeof nodes == 64 && sizeof(tickmark_slot) == 1);
  reopen(NULL);
  CHECK(strcmp(tickmark_core(&tm), "disabled") == 0 && tickmark_message(TICKMARK_OK) != NULL);
  OK(tickmark_self_test(&tm, &verdict, capture, printed));
  EQUAL(verdict, TICKMARK_VERDICT_NOT_COUNTING);
  counting();
  regions();
  sampling();
  OK(tickmark_report_counts(&tm, capture, printed));
  EQUAL(printed_length, 0);
  OK(tickmark_close(&tm));
  return 0;
}
