#include "reader.h"

extern tickmark_write_fn write_line;

// statements: tickmark_capture_begin
