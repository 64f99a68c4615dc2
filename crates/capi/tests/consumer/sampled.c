// With TICKMARK_DISABLE the libogc glue needs no libogc, so this much of it can be built anywhere.

#include <tickmark_ogc.h>

static tickmark_handle tm;

int main(void) {
  return tickmark_ogc_sampling_start(&tm, 997) || tickmark_ogc_sampling_stop(&tm) ||
         tickmark_ogc_sampling_start_overflow(&tm, "cycles", 100003) ||
         tickmark_report_regions(&tm, tickmark_ogc_write, 0);
}
