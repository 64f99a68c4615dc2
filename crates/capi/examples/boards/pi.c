// A Raspberry Pi 1 or Zero as its boot code starts kernel.img, or a Pi 3 as it starts kernel8.img. The
// caches stay off.

#include "hardware.h"

#ifdef __aarch64__
#define PERIPHERALS 0x3F000000ul
// As arm_freq=600 in config.txt sets it.
const uint32_t board_clock_hz = 600000000;
#else
#define PERIPHERALS 0x20000000
const uint32_t board_clock_hz = 700000000;
#endif

#define GPFSEL1 REGISTER(uint32_t, PERIPHERALS + 0x200004)
#define PM_RSTC REGISTER(uint32_t, PERIPHERALS + 0x10001C)
#define PM_RSTS REGISTER(uint32_t, PERIPHERALS + 0x100020)
#define PM_WDOG REGISTER(uint32_t, PERIPHERALS + 0x100024)

#define UART_BASE (PERIPHERALS + 0x201000)
#include "pl011.h"

#define UART_WHOLE_DIVISOR REGISTER(uint32_t, UART_BASE + 0x24)
#define UART_FRACTIONAL_DIVISOR REGISTER(uint32_t, UART_BASE + 0x28)
#define UART_LINE_CONTROL REGISTER(uint32_t, UART_BASE + 0x2C)

enum { UART_HZ = 48000000, BAUD = 115200, SIXTY_FOURTHS = (4 * UART_HZ + BAUD / 2) / BAUD };
enum { EIGHT_BITS_WITH_FIFO = 7 << 4, BUSY = 1 << 3 };
enum { PASSWORD = 0x5A000000, PARTITION_63 = 0x555, FULL_RESET = 0x20 };

static void set_up_uart(void) {
  // GPIO 14 becomes the UART's output: function 4, in the fifth field of three bits.
  GPFSEL1 = (GPFSEL1 & ~(7u << 12)) | 4u << 12;
  UART_CONTROL = 0;
  UART_WHOLE_DIVISOR = SIXTY_FOURTHS / 64;
  UART_FRACTIONAL_DIVISOR = SIXTY_FOURTHS % 64;
  // This write latches the divisors.
  UART_LINE_CONTROL = EIGHT_BITS_WITH_FIFO;
  UART_CONTROL = ENABLE_AND_TRANSMIT;
}

// At 115,200 baud, with the line ends that a terminal wants.
int32_t board_write(void *context, const char *text, uint32_t length) {
  static int is_set_up;
  (void)context;
  if (!is_set_up) {
    set_up_uart();
    is_set_up = 1;
  }
  for (uint32_t at = 0; at < length; at++) {
    if (text[at] == '\n') {
      uart_put('\r');
    }
    uart_put(text[at]);
  }
  return 0;
}

// Has the watchdog reset the board into partition 63, which the boot code takes to mean "halt".
void board_exit(void) {
  while (UART_FLAGS & BUSY) {
  }
  PM_RSTS = PASSWORD | PARTITION_63;
  PM_WDOG = PASSWORD | 10;
  PM_RSTC = PASSWORD | FULL_RESET;
  for (;;) {
  }
}
