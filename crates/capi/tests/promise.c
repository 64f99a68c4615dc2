// Programs that stray from the straight path still get an error, a mark or the truth.

#include <setjmp.h>

#include "check.h"
#include "packed.h"

static tickmark_node nodes[8];
static tickmark_slot slots[64];

static tickmark_region region(uint32_t number) {
  tickmark_region found;
  OK(tickmark_region_read(&tm, number, 0, &found));
  return found;
}

static void a_longjmp_marks_the_region_that_it_leaves(const char *core) {
  static jmp_buf back;
  reopen(core);
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  {
    TICKMARK_REGION(&tm, "outer");
    if (!setjmp(back)) {
      TICKMARK_REGION(&tm, "left");
      emit("cycles", 10);
      longjmp(back, 1);
    }
    emit("cycles", 5000);
  }
  CHECK(region(1).total.is_exact && region(1).total.value == 5010);
  CHECK(!region(1).own.is_exact && !region(2).total.is_exact && !region(2).worst.is_exact);
}

static void a_spent_ticket_does_nothing(const char *core) {
  reopen(core);
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  const char *name = "again";
  const tickmark_ticket *spent = tickmark_region_enter(&tm, name);
  tickmark_region_exit(&tm, spent);
  const tickmark_ticket *open = tickmark_region_enter(&tm, name);
  tickmark_region_exit(&tm, spent);
  emit("cycles", 50);
  tickmark_region_exit(&tm, open);
  CHECK(region(1).calls == 2 && region(1).total.value == 50 && region(1).total.is_exact);
}

// A slow line, during which a timer ticks.
static int32_t send_slowly(void *context, const char *text, uint32_t length) {
  emit("cycles", 1000);
  tickmark_sample(&tm, 0xbad0);
  return capture(context, text, length);
}

static void reporting_is_charged_to_nothing(const char *core) {
  for (int by_region = 0; by_region < 2; by_region++) {
    reopen(core);
    OK(tickmark_sampling_buffer(&tm, slots, LENGTH(slots)));
    OK(tickmark_log_begin(&tm, send_slowly, printed));
    OK(tickmark_sampling_start_timer(&tm, 1000));
    OK(tickmark_select(&tm, "cycles"));
    OK(by_region ? tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)) : tickmark_start(&tm));
    for (int frame = 0; frame < 3; frame++) {
      emit("cycles", 70);
      tickmark_sample(&tm, 0x8120);
      OK(tickmark_log_samples(&tm));
    }
    CHECK(WAS_PACKED(0, 0x8120) && !WAS_PACKED(ANY, 0xbad0, MORE) && !WAS_PACKED(0, 0x8120, ANY, MORE));
    OK(tickmark_log_counts(&tm, "so far"));
    OK(tickmark_report_counts(&tm, send_slowly, printed));
    tickmark_count count = by_region ? region(0).total : total();
    CHECK(count.value == 210 && count.is_exact);
  }
}

static void take_sample(void *interrupts) {
  ++*(int *)interrupts;
  CHECK(tickmark_sample_overflow(&tm, 0x8120));
}

// PMC2 to PMC4 share one interrupt enable, so regions must keep off all three.
static void regions_keep_off_a_gekkos_sampled_counters(void) {
  int interrupts = 0;
  reopen("gekko");
  OK(tickmark_allow_interrupts(&tm));
  OK(tickmark_sampling_buffer(&tm, slots, LENGTH(slots)));
  OK(tickmark_mock_on_overflow(&tm, take_sample, &interrupts));
  // Its events stay selected after the span, and must not be in the sampler's way.
  OK(tickmark_select(&tm, "cycles,instructions"));
  OK(tickmark_start(&tm));
  OK(tickmark_stop(&tm));
  OK(tickmark_sampling_start(&tm, "L1-dcache-load-misses", 100));
  OK(tickmark_regions_begin(&tm, "cycles,instructions", nodes, LENGTH(nodes)));
  for (int frame = 0; frame < 2; frame++) {
    emit("cycles", 3u << 29);
    emit("instructions", 3u << 30);
    EQUAL(interrupts, frame);
    emit("L1-dcache-load-misses", 100);
    OK(tickmark_frame(&tm));
  }
  EQUAL(interrupts, 2);
}

int main(void) {
  const char *cores[] = {CORES};
  for (uint32_t at = 0; at < LENGTH(cores); at++) {
    a_longjmp_marks_the_region_that_it_leaves(cores[at]);
    a_spent_ticket_does_nothing(cores[at]);
    reporting_is_charged_to_nothing(cores[at]);
  }
  regions_keep_off_a_gekkos_sampled_counters();
  return 0;
}
