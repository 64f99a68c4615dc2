// Regions that name no handle, from several threads. It prints a log.

#define TICKMARK_GLOBAL
#include "check.h"

enum { AUDIO = 3, STRANGER = 5 };

tickmark_threads tickmark_global;
static tickmark_handle audio;
static tickmark_node nodes[8], audio_nodes[8];
static uint32_t running;

// It takes cycles, which the calibration must find.
static uint32_t current(void) {
  tickmark_mock_emit(running == AUDIO ? &audio : &tm, "cycles", running == STRANGER ? 0 : 11);
  return running;
}

static void library(tickmark_handle *cpu, uint64_t cycles) {
  TICKMARK_GLOBAL_REGION("mix");
  OK(tickmark_mock_emit(cpu, "cycles", cycles));
}

static void expect(tickmark_handle *of, uint32_t number, const char *name, uint32_t parent,
                   uint64_t total) {
  tickmark_region region;
  OK(tickmark_region_read(of, number, 0, &region));
  CHECK(strcmp(region.name, name) == 0 && region.total.is_exact);
  EQUAL(region.parent, parent);
  EQUAL(region.total.value, total);
}

static void each_thread_has_its_own_regions(const char *core) {
  tickmark_region region;
  memset(&tickmark_global, 0, sizeof tickmark_global);
  reopen(core);
  tickmark_close(&audio);
  OK(tickmark_open(&audio, core, 0));
  OK(tickmark_threads_identify(&tickmark_global, current));
  running = 0;
  library(&tm, 1);
  REFUSED(tickmark_threads_join(&tickmark_global, &tm), NO_REGIONS);
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  OK(tickmark_threads_join(&tickmark_global, &tm));
  REFUSED(tickmark_threads_identify(&tickmark_global, current), OUT_OF_ORDER);
  running = TICKMARK_MAX_THREADS;
  REFUSED(tickmark_threads_join(&tickmark_global, &tm), OUT_OF_RANGE);
  running = AUDIO;
  REFUSED(tickmark_threads_join(&tickmark_global, &tm), CORE_IN_USE);
  OK(tickmark_regions_begin(&audio, "cycles", audio_nodes, LENGTH(audio_nodes)));
  OK(tickmark_threads_join(&tickmark_global, &audio));

  // The stranger is preempted with its region open, and names the owner's handle.
  running = STRANGER;
  const tickmark_ticket *strange = tickmark_region_enter(&tm, "strange");
  running = 0;
  {
    TICKMARK_REGION(&tm, "update");
    running = AUDIO;
    library(&audio, 4321);
    running = STRANGER;
    tickmark_region_exit(&tm, strange);
    library(&tm, 0);
    running = 0;
    library(&tm, 700);
  }
  OK(tickmark_region_read(&tm, 1, 0, &region));
  CHECK(region.total.value == 700);
  // These cores' cycles have 32 bits and no flag.
  int may_wrap = strstr(core, "cortex_m") || strstr(core, "esp32");
  EQUAL(region.total.marks, TICKMARK_MARK_PREEMPTED | (may_wrap ? TICKMARK_MARK_WRAP_UNKNOWN : 0));
  expect(&tm, 2, "mix", 1, 700);
  REFUSED(tickmark_region_read(&tm, 3, 0, &region), NO_SUCH_INDEX);
  expect(&audio, 1, "mix", 0, 4321);

  OK(tickmark_log_begin(&tm, capture, printed));
  OK(tickmark_log_regions(&tm, "game"));
  OK(tickmark_log_regions_of(&tm, &audio, "game"));
  REFUSED(tickmark_log_regions_of(&tm, NULL, "game"), NULL);
  OK(tickmark_log_end(&tm));
  CHECK(was_printed(" thread=0 foreign=2 ") && was_printed(" thread=3 tree=") && was_printed("foreign=2 "));

  // Once it has left, the handle takes its own regions directly.
  OK(tickmark_threads_join(&tickmark_global, NULL));
  { TICKMARK_REGION(&tm, "alone"); }
  OK(tickmark_region_read(&tm, 3, 0, &region));
}

// Each handle of the mock has a core of its own, so one serves both threads here.
static void a_switch_keeps_another_threads_events_out(const char *core) {
  memset(&tickmark_global, 0, sizeof tickmark_global);
  reopen(core);
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  OK(tickmark_threads_join(&tickmark_global, &tm));
  {
    TICKMARK_GLOBAL_REGION("update");
    emit("cycles", 30);
    OK(tickmark_threads_switch(&tickmark_global, STRANGER));
    library(&tm, 9000);
    OK(tickmark_threads_switch(&tickmark_global, 0));
    emit("cycles", 4);
  }
  expect(&tm, 1, "update", 0, 34);
  OK(tickmark_threads_join(&tickmark_global, NULL));
  library(&tm, 1);
  REFUSED(tickmark_region_read(&tm, 2, 0, &(tickmark_region){0}), NO_SUCH_INDEX);
  CHECK(tickmark_threads_enter(NULL, "nowhere") == NULL);
  REFUSED(tickmark_threads_switch(NULL, 0), NULL);
}

int main(void) {
  static const char *const cores[] = {CORES};
  for (uint32_t core = 0; core < LENGTH(cores); core++) {
    a_switch_keeps_another_threads_events_out(cores[core]);
    each_thread_has_its_own_regions(cores[core]);
  }
  fputs(printed, stdout);
  return 0;
}
