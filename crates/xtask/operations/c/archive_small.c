// The least that a program links to count with an archive.

#include "open.h"

static tickmark_handle tm;

int count(tickmark_count *counts, const char *events) {
  return OPEN(&tm) || tickmark_select(&tm, events) || tickmark_start(&tm) || tickmark_stop(&tm) ||
         tickmark_read(&tm, counts, 2);
}
