// Profiles functions that have no region in their source: it is built with -finstrument-functions.
//
//     cargo xtask run 3ds c-functions | tickmark report - --elf "$(cargo xtask build 3ds c-functions)"

#include "boards/board.h"
#include "tickmark_functions.h"

#define FUNCTION __attribute__((noipa)) static

enum { PATHS = 16, FRAMES = 10, LIGHT_CALLS = 4, TURNS = 500 };
// Functions are numbered in the order of their first calls, and the inlined spin is one too.
enum { HEAVY = 2, HEAVYS_LEAF = 3, LIGHT = 5 };

static tickmark_handle tm;
static tickmark_node nodes[TICKMARK_REGION_NODES(PATHS, 1)];

FUNCTION void leaf(void) { spin(TURNS); }

FUNCTION void heavy(void) {
  for (int call = 0; call < 3 * LIGHT_CALLS; call++) {
    leaf();
  }
}

FUNCTION void light(void) {
  for (int call = 0; call < LIGHT_CALLS; call++) {
    leaf();
  }
}

FUNCTION void empty(void) {}

FUNCTION void frame(void) {
  heavy();
  light();
  empty();
}

static tickmark_status run(int *passed) {
  tickmark_region dearer, cheaper, leaves;

  TRY(board_open(&tm));
  TRY(tickmark_regions_begin(&tm, "cycles", nodes, sizeof nodes / sizeof *nodes));
  TRY(tickmark_functions_begin(&tm));
  for (int count = 0; count < FRAMES; count++) {
    frame();
    TRY(tickmark_frame(&tm));
  }

  TRY(tickmark_log_begin(&tm, board_write, 0));
  TRY(tickmark_log_regions(&tm, "functions"));
  TRY(tickmark_log_end(&tm));

  TRY(tickmark_region_read(&tm, HEAVY, 0, &dearer));
  TRY(tickmark_region_read(&tm, LIGHT, 0, &cheaper));
  TRY(tickmark_region_read(&tm, HEAVYS_LEAF, 0, &leaves));
  *passed = leaves.calls == FRAMES * 3 * LIGHT_CALLS && leaves.dropped == 0 &&
            dearer.total.value * 10 > cheaper.total.value * 29 &&
            dearer.total.value * 10 < cheaper.total.value * 31;
  return tickmark_close(&tm);
}

void firmware_main(void) { board_run(&tm, run); }
