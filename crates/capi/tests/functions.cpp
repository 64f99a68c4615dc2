// The hooks of -finstrument-functions, with which this is compiled. It prints a log.

#include <setjmp.h>

#include "check.h"
#include "tickmark_functions.h"

#define FUNCTION __attribute__((noipa)) static
#define QUIET __attribute__((no_instrument_function)) static

static jmp_buf landing;
static uint32_t running;

QUIET uint32_t current(void) { return running; }

QUIET void begin(uint32_t paths) {
  static tickmark_node nodes[64];
  reopen("gekko");
  OK(tickmark_regions_begin(&tm, "cycles", nodes, TICKMARK_REGION_NODES(paths, 1)));
  OK(tickmark_functions_begin(&tm));
}

QUIET tickmark_region expect(uint32_t number, uint32_t parent, uint64_t calls, uint64_t total) {
  tickmark_region region;
  OK(tickmark_region_read(&tm, number, 0, &region));
  EQUAL(region.parent, parent);
  EQUAL(region.calls, calls);
  EQUAL(region.total.value, total);
  return region;
}

namespace game {
FUNCTION void leaf(uint64_t cycles) { emit("cycles", cycles); }
} // namespace game

using game::leaf;

FUNCTION void recurse(int levels) {
  emit("cycles", 1);
  if (levels > 1) {
    recurse(levels - 1);
  }
}

FUNCTION void thrower(void) {
  emit("cycles", 5);
  throw 1;
}

FUNCTION void catcher(void) {
  try {
    thrower();
  } catch (int) {
    leaf(7);
  }
}

FUNCTION void jumper(int levels) {
  if (levels > 1) {
    jumper(levels - 1);
  } else if (levels == 1) {
    longjmp(landing, 1);
  }
}

FUNCTION void lander(int levels, bool goes_on) {
  if (!setjmp(landing)) {
    jumper(levels);
  }
  if (goes_on) {
    leaf(7);
  }
}

FUNCTION void beginner(void) {
  begin(8);
  leaf(3);
}

FUNCTION void preempted(void) {
  TICKMARK_REGION(&tm, "named");
  running = 1;
  leaf(0);
  running = 0;
  leaf(4321);
}

__attribute__((no_instrument_function)) int main(void) {
  OK(tickmark_threads_identify(&tickmark_global, current));
  // One call returns that began before the regions did.
  beginner();
  leaf(4);
  CHECK(expect(1, 0, 2, 7).total.is_exact);

  begin(40);
  recurse(50);
  leaf(9);
  EQUAL(expect(32, 31, 1, 19).dropped, 18);
  CHECK(expect(1, 0, 1, 50).total.is_exact && expect(33, 0, 1, 9).total.is_exact);

  begin(2);
  uint32_t room = fill_paths();
  begin(2);
  recurse(room + 3);
  recurse(room + 3);
  CHECK(expect(1, 0, 2, 2 * room + 6).total.is_exact);
  EQUAL(expect(room, room - 1, 2, 8).dropped, 6);

  begin(8);
  catcher();
  CHECK(expect(2, 1, 1, 5).total.is_exact && expect(3, 1, 1, 7).total.is_exact);

  // The second jump is from calls that are dropped.
  for (int levels = 3; levels < 50; levels += 40) {
    uint32_t next = levels == 3 ? 5 : 33;
    begin(40);
    lander(levels, true);
    EQUAL(expect(2, 1, 1, 0).total.marks, TICKMARK_MARK_APPROXIMATE);
    CHECK(expect(next, 1, 1, 7).total.is_exact && expect(1, 0, 1, 7).total.is_exact);
    begin(40);
    lander(levels, false);
    leaf(2);
    EQUAL(expect(2, 1, 1, 0).total.marks, TICKMARK_MARK_APPROXIMATE);
    expect(next, 0, 1, 2);
  }

  begin(8);
  preempted();
  CHECK(expect(3, 2, 1, 4321).total.is_exact);
  EQUAL(expect(2, 1, 1, 4321).own.marks, TICKMARK_MARK_PREEMPTED);
  REFUSED(tickmark_functions_begin(&tm), OUT_OF_ORDER);
  OK(tickmark_log_begin(&tm, capture, printed));
  OK(tickmark_log_regions(&tm, "functions"));
  OK(tickmark_log_end(&tm));
  CHECK(was_printed(" foreign=1 "));
  fputs(printed, stdout);
  return 0;
}
