// One ARM11 MPCore core on ARM's RealView Emulation Baseboard.

#define UART_BASE 0x10009000
#include "arm_devices.h"

const uint32_t board_clock_hz = 268111856;
