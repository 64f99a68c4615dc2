// Logs from two handles on one line, and losses over several starts. It prints a log for the command to read.

#include "check.h"

// A core's callback gathers each record, and sends it as a whole line.
typedef struct {
  tickmark_handle tm;
  char line[256];
  uint32_t length;
} core;

static core cores[2];

static int32_t send_lines(void *context, const char *text, uint32_t length) {
  core *self = context;
  CHECK(self->length + length < sizeof self->line);
  memcpy(self->line + self->length, text, length);
  self->length += length;
  if (text[length - 1] == '\n') {
    capture(printed, self->line, self->length);
    self->length = 0;
  }
  return 0;
}

static void a_bad_begin_is_refused(void) {
  REFUSED(tickmark_log_begin_from(NULL, capture, printed, 0, 0), NULL);
  reopen("cortex_a7");
  REFUSED(tickmark_log_begin_from(&tm, NULL, NULL, 0, 0), NULL);
  OK(tickmark_log_begin_from(&tm, capture, printed, 3, UINT32_MAX));
  CHECK(was_printed("@tm1 0 begin cpu=3 run=4294967295 core=cortex_a7"));
  REFUSED(tickmark_log_begin_from(&tm, capture, printed, 0, 0), OUT_OF_ORDER);
  OK(tickmark_close(&tm));
  printed[printed_length = 0] = 0;
}

// Each of three starts loses 6 samples.
static void lose_samples(tickmark_handle *handle) {
  static tickmark_slot slots[2];
  OK(tickmark_sampling_buffer(handle, slots, LENGTH(slots)));
  for (int start = 0; start < 3; start++) {
    OK(tickmark_sampling_start_timer(handle, 1000));
    for (int tick = 0; tick < 8; tick++) {
      tickmark_sample(handle, 0x8120);
    }
    OK(tickmark_sampling_stop(handle));
    OK(tickmark_log_samples(handle));
  }
}

static void two_cores_share_a_line(void) {
  for (uint32_t cpu = 0; cpu < 2; cpu++) {
    tickmark_handle *handle = &cores[cpu].tm;
    OK(tickmark_open(handle, "cortex_a7", 0));
    OK(tickmark_log_begin_from(handle, send_lines, &cores[cpu], cpu, 7));
    OK(tickmark_select(handle, "cycles"));
    OK(tickmark_start(handle));
    OK(tickmark_mock_emit(handle, "cycles", cpu ? 9000 : 4321));
    OK(tickmark_stop(handle));
  }
  OK(tickmark_log_counts(&cores[0].tm, "audio"));
  OK(tickmark_log_counts(&cores[1].tm, "physics"));
  lose_samples(&cores[0].tm);
  for (uint32_t cpu = 0; cpu < 2; cpu++) {
    OK(tickmark_log_end(&cores[cpu].tm));
    OK(tickmark_close(&cores[cpu].tm));
  }
  CHECK(was_printed("@tm1 3 count cpu=0 run=7 of=1 event=cycles value=4321 *"));
  CHECK(was_printed("@tm1 3 count cpu=1 run=7 of=1 event=cycles value=9000 *"));
}

int main(void) {
  a_bad_begin_is_refused();
  two_cores_share_a_line();
  fputs(printed, stdout);
  return 0;
}
