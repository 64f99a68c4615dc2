// Runs a known loop on each counter, and shows what they made of it. From a real console, please
// send us that text, with the console's model and firmware.

#include <stddef.h>

#include "console.h"

static tickmark_handle tm;

int main(void) {
  uint32_t verdict;
  console_start();
  if (console_open(&tm) || tickmark_self_test(&tm, &verdict, console_write, NULL)) {
    tickmark_report_error(&tm, console_write, NULL);
  }
  return console_close(&tm);
}
