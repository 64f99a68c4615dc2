// tickmark on a GameCube or Wii, with libogc 3, libogc 2.14 or libogc2. MIT licence.
// Compile tickmark_ogc.c with your program. It needs no flags of its own. To begin a capture in one
// call, see tickmark_capture.h.
//
// With it, regions need no call to leave other threads out. tickmark_regions_begin replaces one
// instruction of libogc's scheduler, and the end of the last regions puts it back. So end them, or
// close the handle, before it goes out of scope. The begin returns TICKMARK_ERROR_LACKS if that
// instruction is not the one expected, and TICKMARK_ERROR_COUNTERS_IN_USE for a thread's second
// handle or one thread too many.
//
// Call the functions below from the handle's thread, with interrupts on. Samples come from every
// thread, and only that one's are given a region. With tickmark_stack_buffer in place of
// tickmark_sampling_buffer they keep their callers and threads too: the handle's thread is 0,
// and any other but the idle thread is its lwp_t. Put a status in words with tickmark_message.

#ifndef TICKMARK_OGC_H
#define TICKMARK_OGC_H

#include "tickmark.h"

// The most threads that have regions at once, each on a handle of its own.
#define TICKMARK_OGC_MAX_THREADS 4

// The idle thread's number in samples. No lwp_t has this value.
#define TICKMARK_OGC_IDLE_THREAD 1

// The fastest timer. Beyond it, the samples would be mostly a profile of taking samples.
#define TICKMARK_OGC_MAX_HZ 20000

#ifdef __cplusplus
extern "C" {
#endif

#ifndef TICKMARK_DISABLE

// Samples `hz` times a second, from one of libogc's alarms. Call tickmark_sampling_buffer first.
//
// Prefer this: it takes no counter, and is safe from the 750's erratum. A prime rate, such as 997,
// does not fall in step with the frames. With no alarm left it returns TICKMARK_ERROR_SYSTEM.
tickmark_status tickmark_ogc_sampling_start(tickmark_handle *tm, uint32_t hz);

// Samples every `period` events, from the counters' interrupt.
//
// Call tickmark_sampling_buffer and tickmark_allow_interrupts first, and begin any regions after.
// The period must be far more events than one interrupt causes: 10,000 cycles or more.
// On libogc 2.14 and libogc2 it hooks the scheduler as regions do, and can be refused as they can,
// to hold the counters while the idle thread runs: an overflow as that dozes has crashed a Wii.
tickmark_status tickmark_ogc_sampling_start_overflow(tickmark_handle *tm, const char *event,
                                                     uint32_t period);

// Stops either kind, and gives libogc back its alarm and its handlers. The samples stay.
//
// Call it before tickmark_close. After that it is refused, but still gives everything back.
tickmark_status tickmark_ogc_sampling_stop(tickmark_handle *tm);

// A tickmark_write_fn. The context is a FILE *, such as stdout or a file on an SD card, or null for
// SYS_Report, which Dolphin shows in its log as OSREPORT.
int32_t tickmark_ogc_write(void *file, const char *text, uint32_t length);

#else // TICKMARK_DISABLE

TICKMARK_API_ tickmark_status tickmark_ogc_sampling_start(tickmark_handle *tm, uint32_t hz) {
  return tickmark_sampling_start_timer(tm, hz);
}

TICKMARK_API_ tickmark_status tickmark_ogc_sampling_start_overflow(tickmark_handle *tm,
                                                                   const char *event,
                                                                   uint32_t period) {
  return tickmark_sampling_start(tm, event, period);
}

TICKMARK_API_ tickmark_status tickmark_ogc_sampling_stop(tickmark_handle *tm) {
  return tickmark_sampling_stop(tm);
}

TICKMARK_API_ int32_t tickmark_ogc_write(void *file, const char *text, uint32_t length) {
  (void)file, (void)text, (void)length;
  return 0;
}

#endif // TICKMARK_DISABLE

#ifdef __cplusplus
}
#endif

#endif // TICKMARK_OGC_H
