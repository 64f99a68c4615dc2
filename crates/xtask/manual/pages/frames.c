#include "reader.h"

extern tickmark_write_fn print;

// statements: tickmark_history_begin
