#include "reader.h"

// statements: tickmark_capture_to_tcp
// statements: tickmark_ogc_sampling_stop
// statements: tickmark_ogc_sampling_start_overflow
