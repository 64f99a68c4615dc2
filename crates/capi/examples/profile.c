// Profiles a game loop by region and by sampling at once, and checks that the two agree.
//
//     cargo xtask run virt-a7 c-profile | tickmark report -

#include "boards/board.h"

enum { NODES = 8, SLOTS = 256, FRAMES = 20 };
// Regions are numbered in the order of their first calls.
enum { PHYSICS = 2, RENDER = 3, EMPTY = 4 };
// The instructions by which a call site may differ from the one that was calibrated.
enum { MOST_UNCALIBRATED = 3 };

static tickmark_handle tm;
static tickmark_node nodes[NODES];
static tickmark_slot slots[SLOTS];

static void on_overflow(uintptr_t pc, uintptr_t lr, uintptr_t sp, uintptr_t fp) {
  (void)lr, (void)sp, (void)fp;
  tickmark_sample_overflow(&tm, pc);
}

__attribute__((noinline)) static void physics(void) {
  TICKMARK_REGION(&tm, "physics");
  spin(30000);
}

__attribute__((noinline)) static void render(void) {
  TICKMARK_REGION(&tm, "render");
  spin(10000);
}

__attribute__((noinline)) static void empty(void) { TICKMARK_REGION(&tm, "empty"); }

static void update(void) {
  TICKMARK_REGION(&tm, "update");
  physics();
  render();
  empty();
}

static int is_about_thrice(uint64_t more, uint64_t fewer) {
  return more * 10 > fewer * 25 && more * 10 < fewer * 35;
}

// Runs some more frames, and sees where their samples fell.
static tickmark_status check_samples(int *passed) {
  uint32_t hits[EMPTY + 1], taken;
  tickmark_hit hit;
  for (int region = 0; region <= EMPTY; region++) {
    hits[region] = 0;
  }
  for (int frame = 0; frame < FRAMES; frame++) {
    update();
    do {
      TRY(tickmark_sampling_drain(&tm, &hit, 1, &taken));
      if (taken > 0 && hit.region <= EMPTY) {
        hits[hit.region]++;
      }
    } while (taken > 0);
  }
  *passed = *passed && is_about_thrice(hits[PHYSICS], hits[RENDER]);
  return TICKMARK_OK;
}

// A handler is charged to the region that it lands in, so this runs with sampling stopped.
static tickmark_status check_calibration(int *passed) {
  tickmark_region nothing;
  TRY(tickmark_sampling_stop(&tm));
  TRY(tickmark_regions_reset(&tm));
  for (int frame = 0; frame < FRAMES; frame++) {
    update();
  }
  TRY(tickmark_region_read(&tm, EMPTY, 0, &nothing));
  *passed = *passed && nothing.calls == FRAMES && nothing.total.value <= FRAMES * MOST_UNCALIBRATED;
  return TICKMARK_OK;
}

static tickmark_status run(int *passed) {
  tickmark_region dearer, cheaper;

  TRY(board_open(&tm));
  board_route_overflow(on_overflow);
  TRY(tickmark_sampling_buffer(&tm, slots, SLOTS));
  TRY(tickmark_sampling_start(&tm, "cycles", 10007));
  TRY(tickmark_regions_begin(&tm, "instructions", nodes, NODES));

  TRY(tickmark_log_begin(&tm, board_write, 0));
  TRY(TICKMARK_LOG_PROGRAM(&tm));
  for (int frame = 0; frame < FRAMES; frame++) {
    update();
    TRY(tickmark_frame(&tm));
    TRY(tickmark_log_samples(&tm));
  }
  TRY(tickmark_log_regions(&tm, "game"));
  TRY(tickmark_log_end(&tm));
  TRY(tickmark_report_regions(&tm, board_write, 0));

  TRY(tickmark_region_read(&tm, PHYSICS, 0, &dearer));
  TRY(tickmark_region_read(&tm, RENDER, 0, &cheaper));
  *passed = dearer.calls == FRAMES && is_about_thrice(dearer.total.value, cheaper.total.value);
  TRY(check_samples(passed));
  TRY(check_calibration(passed));
  return tickmark_close(&tm);
}

void firmware_main(void) { board_run(&tm, run); }
