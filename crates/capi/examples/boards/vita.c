// A Vita application on a unit whose ScePerf module has started.

#include "board.h"
#include "imports.h"

IMPORT(scePerfArmPmonReset, "bx lr");
IMPORT(scePerfArmPmonStart, "bx lr");
IMPORT(scePerfArmPmonStop, "bx lr");
IMPORT(scePerfArmPmonSelectEvent, "bx lr");
IMPORT(scePerfArmPmonGetCounterValue, "bx lr");
IMPORT(scePerfArmPmonSetCounterValue, "bx lr");
IMPORT(scePerfArmPmonSoftwareIncrement, "bx lr");
IMPORT(scePerfGetTimebaseValue, "bx lr");
IMPORT(scePerfGetTimebaseFrequency, "bx lr");
IMPORT(sceIoWrite, "bx lr");
IMPORT(sceKernelExitProcess, "bx lr");

int32_t sceIoWrite(int32_t file, const void *data, uint32_t size);
int32_t sceKernelExitProcess(int32_t status);

enum { STANDARD_OUTPUT = 1, CPU_MHZ = 444 };
// What loading the module would have returned.
enum { MODULE_ID = 1, START_STATUS = 0, NOT_FOUND = -1 };

const uint32_t board_clock_hz = CPU_MHZ * 1000000;

tickmark_status board_open(tickmark_handle *tm) {
  // Neither of these may get as far as an import.
  if (tickmark_open(tm, 0, 0) != TICKMARK_ERROR_MODULE_NEEDED ||
      tickmark_open_vita(tm, NOT_FOUND, START_STATUS, CPU_MHZ) != TICKMARK_ERROR_SYSTEM) {
    return TICKMARK_ERROR_OTHER;
  }
  return tickmark_open_vita(tm, MODULE_ID, START_STATUS, CPU_MHZ);
}

int32_t board_write(void *context, const char *text, uint32_t length) {
  (void)context;
  sceIoWrite(STANDARD_OUTPUT, text, length);
  return 0;
}

void board_exit(void) { sceKernelExitProcess(0); }
