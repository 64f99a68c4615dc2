// In C++ a region ends however its block is left.

#include "check.h"

static tickmark_node nodes[4];

static void fail() {
  TICKMARK_REGION(&tm, "thrown out of");
  emit("cycles", 3);
  throw 1;
}

int main() {
  reopen(NULL);
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  try {
    fail();
  } catch (int) {
    emit("cycles", 100);
  }
  tickmark_region region;
  OK(tickmark_region_read(&tm, 1, 0, &region));
  CHECK(region.calls == 1 && region.total.value == 3);
}
