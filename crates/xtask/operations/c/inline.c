/* A window of cycles and instructions, stored with its wrap marks: by the header that
   `tickmark plan` writes, and by hand. Each family's `by_hand` is the tightest that we could write
   that also notices a window inside it. */

#include "frame.h"

#define ASM(...) __asm__ volatile(__VA_ARGS__ : "memory")

#if defined(__aarch64__)
#define MARK() ASM("mov x9, x9" : :)
#elif defined(__arm__)
#define MARK() ASM("mov r9, r9" : :)
#elif defined(__powerpc__)
#define MARK() ASM("ori 9, 9, 0" : :)
#else
#define MARK() ASM("ori $9, $9, 0" : :)
#endif

#define SEAL 0x6d000000u
#define GIVE_UP_IF(condition)             \
    if (__builtin_expect(condition, 0)) { \
        give_up(out);                     \
        return;                           \
    }

__attribute__((noipa)) static void give_up(uintptr_t out[3]) {
    out[0] = out[1] = 0;
    out[2] = 3;
}

void cost_mark(void) { MARK(); }

/* A count is as wide as an address. */
void cost_header(uintptr_t out[3]) {
    frame_window w = frame_start();
    MARK();
    frame_stop(&w);
    frame_counts c = frame_read(&w);
    out[0] = c.value[0];
    out[1] = c.value[1];
    out[2] = c.wrapped;
}

#if defined(__aarch64__)

/* Bit 27 counts at EL2. The cycle counter's flag rises only if other code has loaded it. */
void cost_by_hand(uint64_t out[3]) {
    uint64_t stop = 0x40, enabled, cycles, instructions, flags;
    ASM("msr pmevtyper0_el0, %0\nmsr pmccfiltr_el0, %1" : : "r"(1ul << 27 | 0x08), "r"(1ul << 27));
    ASM("msr pmcntenset_el0, %0\nmsr pmovsclr_el0, %0" : : "r"(0x80000001ul));
    ASM("isb\nmsr pmcr_el0, %1\nisb" : "+r"(stop) : "r"(0x47ul));
    MARK();
    ASM("isb\nmsr pmcr_el0, %3\nisb\nmrs %0, pmccntr_el0\nmrs %1, pmevcntr0_el0\nmrs %2, pmovsclr_el0"
        : "=r"(cycles), "=r"(instructions), "=r"(flags) : "r"(stop));
    ASM("mrs %0, pmcntenset_el0\nmsr pmcntenclr_el0, %0" : "=r"(enabled) :);
    GIVE_UP_IF(enabled == 0)
    out[0] = cycles;
    out[1] = instructions;
    out[2] = ((uint32_t)flags << 1 | (uint32_t)flags >> 31) & 3;
}

#elif defined(__arm__) && __ARM_ARCH < 7

void cost_by_hand(uintptr_t out[3]) {
    uint32_t stop = 0, cycles, instructions, flags;
    ASM("mcr p15, 0, %1, c15, c12, 0" : "+r"(stop) : "r"(0x00720707));
    MARK();
    ASM("mcr p15, 0, %3, c15, c12, 0\n"
        "mrc p15, 0, %0, c15, c12, 1\nmrc p15, 0, %1, c15, c12, 2\nmrc p15, 0, %2, c15, c12, 0"
        : "=r"(cycles), "=r"(instructions), "=r"(flags) : "r"(stop));
    ASM("mcr p15, 0, %0, c15, c12, 1" : : "r"(SEAL));
    GIVE_UP_IF(cycles == SEAL)
    out[0] = cycles;
    out[1] = instructions;
    out[2] = (flags >> 10 & 1) | (flags >> 7 & 2);
}

#elif defined(__arm__)

#define SELECT(operand) "mcr p15, 0, " operand ", c9, c12, 5\nisb\n"

/* One zero selects counter 0 and stops. Bit 27 counts in Hyp mode. */
void cost_by_hand(uintptr_t out[3]) {
    uint32_t zero = 0, enabled, cycles, instructions, flags;
    ASM(SELECT("%0") "mcr p15, 0, %1, c9, c13, 1" : "+r"(zero) : "r"(1 << 27 | 0x08));
    ASM(SELECT("%0") "mcr p15, 0, %1, c9, c13, 1" : : "r"(31), "r"(1 << 27));
    ASM("mcr p15, 0, %0, c9, c12, 1\nmcr p15, 0, %0, c9, c12, 3" : : "r"(0x80000001));
    ASM("isb\nmcr p15, 0, %0, c9, c12, 0\nisb" : : "r"(7));
    MARK();
    ASM("isb\nmcr p15, 0, %3, c9, c12, 0\nisb\n" SELECT("%3")
        "mrc p15, 0, %0, c9, c13, 0\nmrc p15, 0, %1, c9, c13, 2\nmrc p15, 0, %2, c9, c12, 3"
        : "=r"(cycles), "=r"(instructions), "=r"(flags) : "r"(zero));
    ASM("mrc p15, 0, %0, c9, c12, 1\nmcr p15, 0, %0, c9, c12, 2" : "=r"(enabled) :);
    GIVE_UP_IF(enabled == 0)
    out[0] = cycles;
    out[1] = instructions;
    out[2] = (flags << 1 | flags >> 31) & 3;
}

#else

/* Without flags, a count is marked if it had the time to add 2^32 more than it shows. */
static inline uint32_t had_time(uint64_t most_cycles, const uintptr_t counts[2]) {
    const uint64_t lap = (uint64_t)1 << 32;
    return (most_cycles >= lap + counts[0] ? 1u : 0u) | (2 * most_cycles >= lap + counts[1] ? 2u : 0u);
}

#if defined(__powerpc__)

void cost_by_hand(uintptr_t out[3]) {
    uint32_t disable = 0x80000000, zero = 0, high, low, laps, ticks, cycles, instructions;
    ASM("mtspr 952, %2\nmtspr 956, %3\nmtspr 953, %3\nmtspr 954, %3\nmftbu %0\nmftb %1\n"
        "mtspr 956, %3\nisync\nmtspr 952, %4\nisync"
        : "=&r"(high), "=&r"(low), "+r"(disable), "+r"(zero) : "r"(1 << 6 | 2));
    MARK();
    ASM("isync\nmtspr 952, %4\nisync\nmtspr 956, %5\nisync\nmfspr %0, 953\nmfspr %1, 954\n"
        "mftb %2\nmftbu %3\nsubfc %2, %7, %2\nsubfe %3, %6, %3"
        : "=&r"(cycles), "=&r"(instructions), "=&r"(ticks), "=&r"(laps)
        : "r"(disable), "r"(zero), "r"(high), "r"(low));
    ASM("mtspr 953, %0\nmtspr 954, %0\nmtspr 957, %0\nmtspr 958, %0" : : "r"(SEAL));
    GIVE_UP_IF(cycles == SEAL)
    out[0] = cycles;
    out[1] = instructions;
    out[2] = 0;
    if (__builtin_expect((laps | ticks >> 27) != 0, 0)) {
        out[2] = laps != 0 ? 3 : had_time((uint64_t)ticks * 12 + 11, out);
    }
}

#else

void cost_by_hand(uintptr_t out[3]) {
    uint32_t opened, ticks, cycles, instructions;
    ASM("mfc0 %0, $9\nmtc0 %1, $25, 0\nmtc0 %2, $25, 2\nehb\nmtc0 $0, $25, 1\nmtc0 $0, $25, 3"
        : "=&r"(opened) : "r"(0 << 5 | 0xA), "r"(1 << 5 | 0xA));
    MARK();
    ASM("mtc0 $0, $25, 0\nmtc0 $0, $25, 2\nehb\nmfc0 %0, $25, 1\nmfc0 %1, $25, 3\nmfc0 %2, $9"
        : "=r"(cycles), "=r"(instructions), "=r"(ticks) :);
    ASM("mtc0 %0, $25, 1\nmtc0 %0, $25, 3" : : "r"(SEAL));
    GIVE_UP_IF(cycles == SEAL || instructions == SEAL)
    ticks -= opened;
    out[0] = cycles;
    out[1] = instructions;
    out[2] = 0;
    if (__builtin_expect(ticks >> 30 != 0, 0)) {
        out[2] = had_time((uint64_t)ticks * 2 + 1, out);
    }
}

#endif
#endif
