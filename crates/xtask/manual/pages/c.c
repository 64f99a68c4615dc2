#include "reader.h"
#include "tickmark_functions.h"

// The Vita's.
typedef int SceUID;
SceUID sceKernelLoadStartModule(const char *path, unsigned size, void *arguments, int flags,
                                void *options, int *status);

extern tickmark_write_fn write_line;
extern uint64_t calls[TICKMARK_TRACE_WORDS(4096)];
extern char stack_bottom[], stack_top[];
void work(void);

// The blocks share this file, so a later one uses an earlier one's `print`, `nodes` and `slots`.
// example: measure_frame
// statements: sceKernelLoadStartModule
// statements: tickmark_capture_begin
// statements: tickmark_capture_to_tcp
// statements: tickmark_history_begin
// statements: tickmark_threads_join
// statements: run_game
// statements: tickmark_stack_buffer
// statements: tickmark_ogc_sampling_stop
// statements: tickmark_mock_emit

void extras(void) {
  // example: tickmark_capture_samples
}

// Passes the generated header's test of its target. Its assembly is never assembled.
#define __powerpc__ 1

// statements: frame_start
