#include "reader.h"

extern tickmark_node nodes[];
extern uint64_t storage[];
extern uint32_t words;

// statements: tickmark_threads_join
// statements: tickmark_functions_begin
