// Each frame and each call. This prints a log, in which `tickmark frames` must find the spike.

#include "check.h"
#include "packed.h"

enum { PATHS = 4, FRAMES = 8 };

static tickmark_node nodes[TICKMARK_REGION_NODES(PATHS, 2)];
static uint64_t ring[TICKMARK_HISTORY_WORDS(PATHS, 2, FRAMES)];
static uint64_t calls[TICKMARK_TRACE_WORDS(2 * FRAMES)];
static uint64_t now;

static uint64_t read_clock(void) { return now; }

static void spend(uint64_t cycles) {
  emit("cycles", cycles);
  emit("instructions", cycles / 2);
  now += cycles;
}

static void play(uint64_t physics) {
  {
    TICKMARK_REGION(&tm, "update");
    spend(100);
    TICKMARK_REGION(&tm, "physics");
    spend(physics);
  }
  OK(tickmark_frame(&tm));
}

static void begin_regions(void) {
  OK(tickmark_regions_begin(&tm, "cycles,instructions", nodes, LENGTH(nodes)));
}

static tickmark_history status(void) {
  tickmark_history found;
  OK(tickmark_history_status(&tm, &found));
  return found;
}

static uint32_t words_needed(void) {
  tickmark_error error;
  OK(tickmark_last_error(&tm, &error));
  return error.detail;
}

static void the_last_frame_can_be_read(const char *core) {
  tickmark_frame_region region;
  reopen(core);
  begin_regions();
  OK(tickmark_history_begin(&tm, ring, LENGTH(ring)));
  REFUSED(tickmark_history_read(&tm, 0, 0, &region), NO_SUCH_INDEX);
  OK(tickmark_report_frame(&tm, 0, capture, printed));
  CHECK(!status().has_frame && printed_length == 0);
  for (int frame = 1; frame <= FRAMES; frame++) play(1000 * (uint64_t)frame);
  CHECK(status().number == FRAMES - 1 && status().waiting == FRAMES && status().overwritten == 0);

  OK(tickmark_history_read(&tm, 1, 0, &region));
  CHECK(region.total.value == 8100 && region.own.value == 100 && region.own.is_exact);
  OK(tickmark_history_read(&tm, 2, 1, &region));
  CHECK(region.own.value == 4000 && region.calls == 1 && region.parent == 1);
  CHECK(strcmp(region.name, "physics") == 0);
  REFUSED(tickmark_history_read(&tm, 3, 0, &region), NO_SUCH_INDEX);
  REFUSED(tickmark_history_read(&tm, 0, 2, &region), NO_SUCH_INDEX);
  OK(tickmark_report_frame(&tm, 0, capture, printed));
  CHECK(was_printed("\n  physics            1   8,000   8,000\n"));
}

static void the_ring_freezes_and_each_log_has_its_own_table(void) {
  reopen("arm1176");
  begin_regions();
  OK(tickmark_history_begin(&tm, ring, LENGTH(ring)));
  REFUSED(tickmark_history_freeze_over_ticks(&tm, 500, 1), LACKS);
  OK(tickmark_history_clock(&tm, read_clock, 1000));
  for (int by_ticks = 0; by_ticks < 2; by_ticks++) {
    OK(by_ticks ? tickmark_history_freeze_over_ticks(&tm, 500, 1)
                : tickmark_history_freeze_over(&tm, 1, 250, 1));
    play(400);
    play(402);
    CHECK(status().is_over_budget && !status().is_frozen && status().ticks == 502);
    play(400);
    play(400);
    CHECK(status().is_frozen && status().waiting == 3 && status().frozen == 1u + by_ticks);

    printed[printed_length = 0] = 0;
    OK(tickmark_log_begin(&tm, capture, printed));
    OK(tickmark_log_frames(&tm, "game"));
    OK(tickmark_log_end(&tm));
    CHECK(was_printed(" 1 frames label=game tick-hz=1000 ") && was_printed(" name=physics "));
    // A frame that is timed, over its budget and of two events, and lasts 502 ticks.
    CHECK(WAS_PACKED(ANY, ANY, 1 + 2 + 8 * 2, ANY, 502, MORE));
    CHECK(!status().is_frozen && status().waiting == 0);
  }
}

static void bad_calls_are_refused(void) {
  uint32_t words;
  reopen("gekko");
  REFUSED(tickmark_history_begin(&tm, ring, LENGTH(ring)), NO_REGIONS);
  REFUSED(tickmark_trace_begin(&tm, calls, LENGTH(calls)), NO_REGIONS);
  begin_regions();
  REFUSED(tickmark_history_freeze_over(&tm, 0, 1, 0), NO_HISTORY);
  REFUSED(tickmark_log_frames(&tm, "game"), NO_HISTORY);
  REFUSED(tickmark_trace_begin(&tm, NULL, 99), NULL);
  REFUSED(tickmark_trace_begin(&tm, calls, 1), STORAGE_TOO_SMALL);
  OK(tickmark_trace_begin(&tm, calls, words_needed()));
  REFUSED(tickmark_trace_begin(&tm, calls, LENGTH(calls)), OUT_OF_ORDER);

  REFUSED(tickmark_history_begin(&tm, NULL, 99), NULL);
  REFUSED(tickmark_history_begin(&tm, ring, 1), STORAGE_TOO_SMALL);
  words = words_needed();
  REFUSED(tickmark_history_begin(&tm, ring, words - 1), STORAGE_TOO_SMALL);
  OK(tickmark_history_begin(&tm, ring, words));
  REFUSED(tickmark_history_begin(&tm, ring, words), OUT_OF_ORDER);
  REFUSED(tickmark_history_clock(&tm, NULL, 1), NULL);
  REFUSED(tickmark_history_freeze_over(&tm, 2, 1, 0), NO_SUCH_INDEX);
  REFUSED(tickmark_history_status(&tm, NULL), NULL);
  REFUSED(tickmark_log_frames(&tm, "game"), NO_LOG);
  play(5);

  // The storage is the program's again, and new regions start with neither.
  OK(tickmark_regions_end(&tm));
  memset(calls, 0, sizeof calls);
  begin_regions();
  REFUSED(tickmark_history_freeze_over(&tm, 0, 1, 0), NO_HISTORY);
  { TICKMARK_REGION(&tm, "first"); }
  for (uint32_t word = 0; word < LENGTH(calls); word++) EQUAL(calls[word], 0);
  REFUSED(tickmark_trace_begin(&tm, calls, LENGTH(calls)), OUT_OF_ORDER);
}

// The program sizes its nodes and its ring by the same number of paths, and all of them run.
static void the_promised_frames_are_kept(const char *core, uint32_t frames) {
  enum { MANY = 20, MOST_FRAMES = 30 };
  static tickmark_node many[MANY + 2];
  static uint64_t words[TICKMARK_HISTORY_WORDS(MANY, 1, MOST_FRAMES)];
  reopen(core);
  OK(tickmark_regions_begin(&tm, "cycles", many, LENGTH(many)));
  OK(tickmark_history_begin(&tm, words, TICKMARK_HISTORY_WORDS(MANY, 1, frames)));
  for (uint32_t frame = 1; frame <= 3 * frames + 20; frame++) {
    for (uintptr_t path = frame % 2; path < MANY; path++) {
      tickmark_region_exit(&tm, tickmark_function_enter(&tm, (const void *)(0x8000 + 4 * path)));
    }
    OK(tickmark_frame(&tm));
    CHECK(status().waiting >= (frame < frames ? frame : frames));
  }
}

static int32_t take_line(void *lines, const char *text, uint32_t length) {
  CHECK(length < 41 && memchr(text, '\n', length) == text + length - 1);
  ++*(uint32_t *)lines;
  return 0;
}

static void the_overlay_comes_by_the_line_and_fits_a_screen(void) {
  uint32_t lines = 0;
  the_promised_frames_are_kept("gekko", 1);
  CHECK(fill_paths() > 40);
  OK(tickmark_frame(&tm));
  OK(tickmark_report_frame(&tm, 0, take_line, &lines));
  EQUAL(lines, 23);
}

static int32_t print(void *file, const char *text, uint32_t length) {
  now += 1000000;
  return fwrite(text, 1, length, file) != length;
}

static void log_a_spike(void) {
  reopen("cortex_a7");
  begin_regions();
  OK(tickmark_set_clock(&tm, 1000000));
  OK(tickmark_log_begin(&tm, print, stdout));
  OK(tickmark_trace_begin(&tm, calls, LENGTH(calls)));
  OK(tickmark_history_begin(&tm, ring, LENGTH(ring)));
  OK(tickmark_history_clock(&tm, read_clock, 1000000));
  for (int frame = 0; frame < 120; frame++) {
    play(frame == 77 ? 5000 : 1000);
    if (status().waiting == FRAMES) OK(tickmark_log_frames(&tm, "game"));
  }
  OK(tickmark_log_end(&tm));
}

int main(void) {
  const char *cores[] = {"arm1176", "cortex_a7", "gekko", "mips_74k"};
  for (uint32_t core = 0; core < LENGTH(cores); core++) the_last_frame_can_be_read(cores[core]);
  the_ring_freezes_and_each_log_has_its_own_table();
  bad_calls_are_refused();
  for (uint32_t core = 0; core < LENGTH(cores); core++) {
    the_promised_frames_are_kept(cores[core], 1);
    the_promised_frames_are_kept(cores[core], 30);
  }
  the_overlay_comes_by_the_line_and_fits_a_screen();
  log_a_spike();
  return 0;
}
