#include "check.h"

static tickmark_node nodes[4];
static tickmark_slot slots[4];
static tickmark_count counts[2];
static tickmark_region region;
static tickmark_hit hit;
static uint32_t number;

static void idle(void *context) { (void)context; }

static tickmark_error last_error(void) {
  tickmark_error error;
  OK(tickmark_last_error(&tm, &error));
  return error;
}

static void every_call_refuses(tickmark_handle *bad, tickmark_status status) {
  EQUAL(tickmark_close(bad), status);
  EQUAL(tickmark_self_test(bad, &number, capture, printed), status);
  EQUAL(tickmark_select(bad, "cycles"), status);
  EQUAL(tickmark_start(bad), status);
  EQUAL(tickmark_stop(bad), status);
  EQUAL(tickmark_accumulate(bad), status);
  EQUAL(tickmark_reset(bad), status);
  EQUAL(tickmark_read(bad, counts, 2), status);
  EQUAL(tickmark_measure(bad, idle, NULL, counts, 2), status);
  EQUAL(tickmark_regions_begin(bad, "cycles", nodes, 4), status);
  EQUAL(tickmark_regions_end(bad), status);
  EQUAL(tickmark_regions_reset(bad), status);
  EQUAL(tickmark_frame(bad), status);
  EQUAL(tickmark_region_read(bad, 0, 0, &region), status);
  EQUAL(tickmark_sampling_buffer(bad, slots, 4), status);
  EQUAL(tickmark_allow_interrupts(bad), status);
  EQUAL(tickmark_sampling_start(bad, "cycles", 100), status);
  EQUAL(tickmark_sampling_start_timer(bad, 100), status);
  EQUAL(tickmark_sampling_stop(bad), status);
  EQUAL(tickmark_sampling_drain(bad, &hit, 1, &number), status);
  EQUAL(tickmark_sampling_lost(bad, &number), status);
  EQUAL(tickmark_set_clock(bad, 1), status);
  EQUAL(tickmark_report_counts(bad, capture, printed), status);
  EQUAL(tickmark_report_regions(bad, capture, printed), status);
  EQUAL(tickmark_log_begin(bad, capture, printed), status);
  EQUAL(tickmark_log_counts(bad, ""), status);
  EQUAL(tickmark_log_regions(bad, ""), status);
  EQUAL(tickmark_log_samples(bad), status);
  EQUAL(tickmark_log_end(bad), status);
  CHECK(tickmark_region_enter(bad, "name") == NULL);
  tickmark_region_exit(bad, NULL);
  EQUAL(tickmark_sample_overflow(bad, 0), 0);
  tickmark_sample(bad, 0);
}

static int32_t call_back_in(void *context, const char *text, uint32_t length) {
  every_call_refuses(&tm, TICKMARK_ERROR_BUSY);
  REFUSED(tickmark_open(&tm, NULL, 0), BUSY);
  return capture(context, text, length);
}

static void bad_handles(void) {
  tickmark_handle other = TICKMARK_INIT;
  tickmark_error error;
  every_call_refuses(NULL, TICKMARK_ERROR_NULL);
  every_call_refuses((tickmark_handle *)((uintptr_t)&other + 1), TICKMARK_ERROR_MISALIGNED);
  every_call_refuses(&other, TICKMARK_ERROR_NOT_OPEN);
  REFUSED(tickmark_last_error(&other, &error), NOT_OPEN);
  REFUSED(tickmark_mock_emit(&other, "cycles", 1), NOT_OPEN);
  memset(&other, 0xA5, sizeof other);
  every_call_refuses(&other, TICKMARK_ERROR_NOT_OPEN);
  OK(tickmark_open(&other, NULL, 0));

  reopen(NULL);
  other = tm;
  every_call_refuses(&other, TICKMARK_ERROR_NOT_OPEN);
  OK(tickmark_select(&tm, "cycles"));
  OK(tickmark_report_counts(&tm, call_back_in, printed));
  CHECK(was_printed("cycles"));
  OK(tickmark_close(&tm));
  every_call_refuses(&tm, TICKMARK_ERROR_NOT_OPEN);
  CHECK(tickmark_core(&tm) == NULL && tickmark_core(NULL) == NULL);
}

static void bad_opens(void) {
  REFUSED(tickmark_open(NULL, NULL, 0), NULL);
  REFUSED(tickmark_open(&tm, "z80", 0), UNKNOWN_CORE);
  REFUSED(last_error().status, UNKNOWN_CORE);
  every_call_refuses(&tm, TICKMARK_ERROR_NOT_OPEN);
  REFUSED(tickmark_open(&tm, NULL, 1u << 31), BAD_FLAGS);
  REFUSED(tickmark_open(&tm, "gekko", TICKMARK_OPEN_USER_MODE), BAD_FLAGS);
  REFUSED(tickmark_open(&tm, NULL, TICKMARK_OPEN_USER_MODE), CORE_NEEDED);
  REFUSED(tickmark_open(&tm, "arm1136", TICKMARK_OPEN_USER_MODE), ACCESS_CLOSED);
  REFUSED(tickmark_open_vita(&tm, 1, 0, 0), NOT_ON_PLATFORM);
  OK(tickmark_open(&tm, "GEKKO", 0));
  REFUSED(tickmark_open(&tm, NULL, 0), ALREADY_OPEN);
  CHECK(strcmp(tickmark_core(&tm), "gekko") == 0);
}

static void bad_pointers_and_sizes(void) {
  reopen(NULL);
  OK(tickmark_select(&tm, "cycles,instructions"));
  REFUSED(tickmark_select(&tm, NULL), NULL);
  REFUSED(tickmark_self_test(&tm, NULL, NULL, NULL), NULL);
  REFUSED(tickmark_read(&tm, NULL, 2), NULL);
  REFUSED(tickmark_read(&tm, (tickmark_count *)((uintptr_t)counts + 1), 2), MISALIGNED);
  REFUSED(tickmark_read(&tm, counts, 1), STORAGE_TOO_SMALL);
  EQUAL(last_error().detail, 2);
  REFUSED(tickmark_measure(&tm, NULL, NULL, counts, 2), NULL);
  REFUSED(tickmark_measure(&tm, idle, NULL, counts, 0), STORAGE_TOO_SMALL);
  REFUSED(tickmark_regions_begin(&tm, NULL, nodes, 4), NULL);
  REFUSED(tickmark_regions_begin(&tm, "cycles", NULL, 4), NULL);
  REFUSED(tickmark_regions_begin(&tm, "cycles", nodes, 2), STORAGE_TOO_SMALL);
  REFUSED(tickmark_region_read(&tm, 0, 0, NULL), NULL);
  REFUSED(tickmark_sampling_buffer(&tm, NULL, 4), NULL);
  REFUSED(tickmark_sampling_buffer(&tm, slots, 0), STORAGE_TOO_SMALL);
  OK(tickmark_sampling_buffer(&tm, slots, 4));
  REFUSED(tickmark_sampling_start(&tm, NULL, 1), NULL);
  REFUSED(tickmark_sampling_start(&tm, "cycles", 0), OUT_OF_RANGE);
  REFUSED(tickmark_sampling_start(&tm, "cycles,instructions", 9), UNEXPECTED_LIST);
  REFUSED(tickmark_sampling_start_timer(&tm, 0), OUT_OF_RANGE);
  REFUSED(tickmark_sampling_drain(&tm, NULL, 1, &number), NULL);
  REFUSED(tickmark_sampling_drain(&tm, &hit, 1, NULL), NULL);
  REFUSED(tickmark_sampling_lost(&tm, NULL), NULL);
  REFUSED(tickmark_set_clock(&tm, 0), OUT_OF_RANGE);
  REFUSED(tickmark_report_counts(&tm, NULL, NULL), NULL);
  REFUSED(tickmark_report_regions(&tm, NULL, NULL), NULL);
  REFUSED(tickmark_report_error(&tm, NULL, NULL), NULL);
  REFUSED(tickmark_last_error(&tm, NULL), NULL);
  REFUSED(tickmark_log_begin(&tm, NULL, NULL), NULL);
  REFUSED(tickmark_log_counts(&tm, NULL), NULL);
  REFUSED(tickmark_log_regions(&tm, NULL), NULL);
}

static void blames(const char *events, tickmark_status status, uint32_t start, uint32_t end) {
  EQUAL(tickmark_select(&tm, events), status);
  EQUAL(last_error().status, status);
  EQUAL(last_error().start, start);
  EQUAL(last_error().end, end);
}

static void bad_strings_say_where_and_lose_nothing(void) {
  char endless[300] = {0};
  reopen("arm1176");
  OK(tickmark_select(&tm, "cycles"));
  OK(tickmark_start(&tm));
  emit("cycles", 5);
  OK(tickmark_stop(&tm));

  blames("", TICKMARK_ERROR_MISSING_EVENT, 0, 0);
  blames("gekko::cycles", TICKMARK_ERROR_OTHER_CORE, 0, 5);
  blames("cycles:fast", TICKMARK_ERROR_UNKNOWN_MODIFIER, 7, 11);
  blames("r100", TICKMARK_ERROR_CODE_TOO_WIDE, 0, 4);
  blames("r0,r1,r2", TICKMARK_ERROR_DOES_NOT_FIT, 6, 8);
  blames("cycles,\xff", TICKMARK_ERROR_NOT_TEXT, 7, 8);
  blames(memset(endless, 'x', sizeof endless - 1), TICKMARK_ERROR_TOO_LONG, 256, 257);
  blames("cycles,bogus", TICKMARK_ERROR_UNKNOWN_EVENT, 7, 12);
  OK(tickmark_report_error(&tm, capture, printed));
  CHECK(strcmp(printed, "unknown event (bytes 7..12)\n") == 0);
  EQUAL(total().value, 5);
}

static void calls_out_of_order(void) {
  reopen("gekko");
  REFUSED(tickmark_start(&tm), NO_EVENTS);
  REFUSED(tickmark_read(&tm, counts, 2), NO_EVENTS);
  REFUSED(tickmark_accumulate(&tm), NO_EVENTS);
  REFUSED(tickmark_stop(&tm), OUT_OF_ORDER);
  REFUSED(tickmark_frame(&tm), NO_REGIONS);
  REFUSED(tickmark_regions_end(&tm), NO_REGIONS);
  REFUSED(tickmark_sampling_start(&tm, "cycles", 1000), NO_BUFFER);
  REFUSED(tickmark_sampling_stop(&tm), OUT_OF_ORDER);
  REFUSED(tickmark_log_end(&tm), NO_LOG);

  OK(tickmark_sampling_buffer(&tm, slots, 4));
  OK(tickmark_select(&tm, "cycles"));
  OK(tickmark_start(&tm));
  emit("cycles", 8);
  REFUSED(tickmark_start(&tm), OUT_OF_ORDER);
  REFUSED(tickmark_select(&tm, "instructions"), OUT_OF_ORDER);
  REFUSED(tickmark_self_test(&tm, &number, NULL, NULL), COUNTERS_IN_USE);
  REFUSED(tickmark_measure(&tm, idle, NULL, counts, 2), COUNTERS_IN_USE);
  REFUSED(tickmark_regions_begin(&tm, "cycles", nodes, 4), COUNTERS_IN_USE);
  REFUSED(tickmark_sampling_start(&tm, "cycles", 1000), COUNTERS_IN_USE);
  REFUSED(tickmark_log_counts(&tm, "early"), NO_LOG);
  OK(tickmark_stop(&tm));

  OK(tickmark_regions_begin(&tm, "cycles", nodes, 4));
  REFUSED(tickmark_regions_begin(&tm, "cycles", nodes, 4), OUT_OF_ORDER);
  REFUSED(tickmark_start(&tm), COUNTERS_IN_USE);
  REFUSED(tickmark_sampling_start(&tm, "cycles", 1000), COUNTERS_IN_USE);
  EQUAL(total().value, 8);
  OK(tickmark_regions_end(&tm));

  REFUSED(tickmark_sampling_start(&tm, "cycles", 1000), INTERRUPT_ERRATUM);
  OK(tickmark_allow_interrupts(&tm));
  OK(tickmark_sampling_start(&tm, "cycles", 1000));
  REFUSED(tickmark_start(&tm), COUNTERS_IN_USE);
  REFUSED(tickmark_sampling_start_timer(&tm, 100), OUT_OF_ORDER);
  REFUSED(tickmark_sampling_buffer(&tm, slots, 4), OUT_OF_ORDER);
  emit("cycles", 1000);
  EQUAL(tickmark_sample_overflow(&tm, 4), 1);
  OK(tickmark_sampling_stop(&tm));
  REFUSED(tickmark_sampling_start_timer(&tm, 100), SAMPLES_WAITING);

  OK(tickmark_log_begin(&tm, capture, printed));
  REFUSED(tickmark_log_begin(&tm, capture, printed), OUT_OF_ORDER);
  OK(tickmark_log_samples(&tm));
  OK(tickmark_sampling_start_timer(&tm, 100));
}

static int32_t give_up(void *calls, const char *text, uint32_t length) {
  (void)text;
  (void)length;
  return ++*(int *)calls;
}

static void a_callback_can_give_up(void) {
  int calls = 0;
  reopen(NULL);
  OK(tickmark_select(&tm, "cycles"));
  REFUSED(tickmark_report_counts(&tm, give_up, &calls), WRITE);
  EQUAL(calls, 1);
  REFUSED(tickmark_log_begin(&tm, give_up, &calls), WRITE);
  REFUSED(tickmark_log_end(&tm), NO_LOG);
}

// STATUSES is every status in the header.
static void every_status_has_its_own_message(void) {
  static const tickmark_status statuses[] = {STATUSES, INT32_MIN};
  CHECK(LENGTH(statuses) > 50);
  for (uint32_t one = 0; one < LENGTH(statuses); one++) {
    CHECK(strlen(tickmark_message(statuses[one])) > 0);
    for (uint32_t other = 0; other < one; other++) {
      CHECK(strcmp(tickmark_message(statuses[one]), tickmark_message(statuses[other])) != 0);
    }
  }
}

int main(void) {
  bad_handles();
  bad_opens();
  bad_pointers_and_sizes();
  bad_strings_say_where_and_lose_nothing();
  calls_out_of_order();
  a_callback_can_give_up();
  every_status_has_its_own_message();
  return 0;
}
