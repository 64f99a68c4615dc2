// Runs an example at EL0, as an application, on a board that starts at EL2. Link it with
// -Wl,--wrap=firmware_main. With -DCLOSED the monitor stays closed to that level.

#include "hardware.h"

#ifdef CLOSED
enum { ACCESS = 0 };
#else
enum { ACCESS = 1 };
#endif

#define SET(name, value) __asm__ volatile("msr " name ", %0" : : "r"((uint64_t)(value)) : "memory")

// In examples/firmware/start/aarch64_vectors.S.
void board_install_vectors(void);
void __real_firmware_main(void);

extern char __stack_top[];

// The emulator takes no call from EL0, so board_exit faults there, and that ends the run.
void __wrap_firmware_main(void) {
  enum { EL0_MASKED = 0x3C0, FLOATS_ON = 3 << 20, TRAPS_TO_EL2 = 1 << 27 };
  board_install_vectors();
  SET("hcr_el2", 1ul << 31 | TRAPS_TO_EL2);
  SET("cpacr_el1", FLOATS_ON);
  SET("pmuserenr_el0", ACCESS);
  SET("sp_el0", __stack_top);
  SET("elr_el2", __real_firmware_main);
  SET("spsr_el2", EL0_MASKED);
  __asm__ volatile("eret");
}
