// QEMU's virt machine with any of its cores.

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

static void (*on_overflow)(uintptr_t pc, uintptr_t lr, uintptr_t sp, uintptr_t fp);

// In examples/firmware/start, whose vectors call the next two functions.
extern const uint32_t board_vectors[];
void board_install_vectors(void);

// A fault ends the run without a verdict.
void board_fault(void) { board_exit(); }

void board_irq(uintptr_t pc, uintptr_t lr, uintptr_t sp, uintptr_t fp) {
  uint32_t interrupt = GICC_IAR;
  if (interrupt == PMU_INTERRUPT) {
    on_overflow(pc, lr, sp, fp);
  }
  if (interrupt != SPURIOUS_INTERRUPT) {
    GICC_EOIR = interrupt;
  }
}

void board_route_overflow(void (*handler)(uintptr_t pc, uintptr_t lr, uintptr_t sp, uintptr_t fp)) {
  on_overflow = handler;
  GICD_ISENABLER0 = 1u << PMU_INTERRUPT;
  GICD_CTLR = 1;
  GICC_PMR = 0xFF;
  GICC_CTLR = 1;
#ifdef __aarch64__
  board_install_vectors();
  __asm__ volatile("msr daifclr, #2" : : : "memory");
#else
  __asm__ volatile("mcr p15, 0, %0, c12, c0, 0; isb; cpsie i" : : "r"(board_vectors) : "memory");
#endif
}
