#include "reader.h"

extern char stack_bottom[], stack_top[];

// statements: tickmark_stack_buffer
