// QEMU's virt machine with a Cortex-A7 or A15.

#define UART_BASE 0x09000000
#include "arm_devices.h"

#define GICD_CTLR REGISTER(uint32_t, 0x08000000)
#define GICD_ISENABLER0 REGISTER(uint32_t, 0x08000100)
#define GICC_CTLR REGISTER(uint32_t, 0x08010000)
#define GICC_PMR REGISTER(uint32_t, 0x08010004)
#define GICC_IAR REGISTER(uint32_t, 0x0801000C)
#define GICC_EOIR REGISTER(uint32_t, 0x08010010)

enum { PMU_INTERRUPT = 23, SPURIOUS_INTERRUPT = 1023 };

const uint32_t board_clock_hz = 1000000000;

static void (*on_overflow)(uint32_t pc, uint32_t lr, uint32_t sp, uint32_t fp);

// In examples/firmware/start/arm_vectors.S, which calls the next two functions.
extern const uint32_t board_vectors[];

// A fault ends the run without a verdict.
void board_fault(void) { board_exit(); }

void board_irq(uint32_t pc, uint32_t lr, uint32_t sp, uint32_t fp) {
  uint32_t interrupt = GICC_IAR;
  if (interrupt == PMU_INTERRUPT) {
    on_overflow(pc, lr, sp, fp);
  }
  if (interrupt != SPURIOUS_INTERRUPT) {
    GICC_EOIR = interrupt;
  }
}

void board_route_overflow(void (*handler)(uint32_t pc, uint32_t lr, uint32_t sp, uint32_t fp)) {
  on_overflow = handler;
  GICD_ISENABLER0 = 1u << PMU_INTERRUPT;
  GICD_CTLR = 1;
  GICC_PMR = 0xFF;
  GICC_CTLR = 1;
  __asm__ volatile("mcr p15, 0, %0, c12, c0, 0; isb; cpsie i" : : "r"(board_vectors) : "memory");
}
