#include "reader.h"

extern tickmark_node nodes[];

// statements: tickmark_open_clock
