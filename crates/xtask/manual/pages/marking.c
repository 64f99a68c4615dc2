#include "reader.h"

extern tickmark_node nodes[];

// statements: tickmark_threads_join
// statements: tickmark_functions_begin
