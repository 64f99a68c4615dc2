// What a region costs that names no handle, and a function's two hooks. As in archive.c, the
// functions are traced in the order of their names, and each returns 0 if its calls succeeded.

#define TICKMARK_GLOBAL
#include "open.h"
#include "tickmark_functions.h"

static tickmark_handle tm;
static tickmark_node nodes[8];
static tickmark_region region;

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

int step0_empty(void) { return 0; }

int step1_begin(void) {
  int status = OPEN(&tm);
  status |= tickmark_regions_begin(&tm, "cycles,instructions", nodes, 8);
  return status | tickmark_functions_begin(&tm);
}

#define INSTRUMENTED(name)                                               \
  int name(void) {                                                       \
    __cyg_profile_func_enter(step1_begin, __builtin_return_address(0));  \
    __cyg_profile_func_exit(step1_begin, __builtin_return_address(0));   \
    return 0;                                                            \
  }

INSTRUMENTED(step2_first_function)
INSTRUMENTED(step3_function)

static const char name[] = "name";

int step4_begin_again(void) {
  int status = tickmark_region_read(&tm, 1, 0, &region) | (region.calls != 2);
  status |= tickmark_regions_end(&tm);
  status |= tickmark_regions_begin(&tm, "cycles,instructions", nodes, 8);
  TICKMARK_GLOBAL_REGION(name);
  return status;
}

int step5_global(void) {
  TICKMARK_GLOBAL_REGION(name);
  return 0;
}

int step6_both_counted(void) {
  return tickmark_region_read(&tm, 1, 0, &region) | (region.calls != 2);
}
