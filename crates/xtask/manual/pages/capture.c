#include "reader.h"
#include "tickmark_functions.h"

extern tickmark_write_fn write_line;
extern tickmark_slot slots[4096];
extern uint64_t calls[TICKMARK_TRACE_WORDS(4096)];
void wait_for_retrace(void);

// statements: tickmark_capture_begin

void extras(void) {
  // example: tickmark_capture_samples
}
