// A Wii U application.

#include "hardware.h"
#include "imports.h"

IMPORT(OSSetPerformanceMonitor, "blr");
IMPORT(OSGetCurrentThread, "blr");
IMPORT(OSGetCoreId, "blr");
IMPORT(OSConsoleWrite, "blr");
IMPORT(_Exit, "blr");

void OSConsoleWrite(const char *text, uint32_t size);
void _Exit(int status);

const uint32_t board_clock_hz = 1243125000;

int32_t board_write(void *context, const char *text, uint32_t length) {
  (void)context;
  OSConsoleWrite(text, length);
  return 0;
}

void board_exit(void) { _Exit(0); }
