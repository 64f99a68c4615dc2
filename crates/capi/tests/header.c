// Compiles as C and as C++, for every platform, with regions on and off.

#include "tickmark.h"

// A second time, for its guard.
#include "tickmark.h"

// Programs that are built already rely on these layouts.
#define FROZEN(type, bytes) typedef char type##_has_changed[sizeof(type) == (bytes) ? 1 : -1]
FROZEN(tickmark_handle, 8 + 1534 * sizeof(void *));
FROZEN(tickmark_node, 8 + 142 * sizeof(void *));
FROZEN(tickmark_threads, 24 * sizeof(void *));
FROZEN(tickmark_slot, 8);
FROZEN(tickmark_hit, 8);
FROZEN(tickmark_error, 16);
FROZEN(tickmark_history, 48);
FROZEN(tickmark_frame_region, 56 + (sizeof(void *) + 7) / 8 * 8);
FROZEN(tickmark_count, 24);
FROZEN(tickmark_region, 88 + 2 * sizeof(void *));

tickmark_handle handle = TICKMARK_INIT;

int twice(tickmark_handle *tm, int number) {
  TICKMARK_REGION(tm, "outer"); TICKMARK_REGION(tm, "on the same line");
  TICKMARK_GLOBAL_REGION("library");
  return 2 * number;
}
