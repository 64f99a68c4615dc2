#include <stdint.h>

#define ASM(...) __asm__ volatile(__VA_ARGS__ : "memory")
#define MARK() ASM("mov r9, r9" : :)
#define READ(value) ASM("mrc p15, 0, %0, c15, c12, 2" : "=r"(value) :)

/* The stop word passes through the start, so that it is not built inside the window. */
#define START()        \
    uint32_t stop = 0; \
    ASM("mcr p15, 0, %1, c15, c12, 0" : "+r"(stop) : "r"(0x0070B707))
#define STOP() ASM("mcr p15, 0, %0, c15, c12, 0" : : "r"(stop))

#include "twin.h"

/* The bits of PMCR that bear on a count: the events, the interrupts, the divider and the enable. */
#define COUNTING 0x0FFFF079

struct counts {
    uint32_t caveats, changed, first, second, cycles, pmcr;
};

/* With the results in rising registers, one instruction stores them all. */
void cost_measure(const struct monitor *monitor, struct counts *out) {
    uint32_t start = 0x0070B707, stop = 0, found;
    register struct counts *place __asm__("r8") = out;
    register uint32_t caveats __asm__("r4") = monitor->caveats;
    register uint32_t changed __asm__("r5"), first __asm__("r6"), second __asm__("r7");
    register uint32_t cycles __asm__("r12"), pmcr __asm__("lr");
    ASM("mcr p15, 0, %0, c15, c12, 0" : "+r"(start), "+r"(stop), "+r"(caveats) :);
    work();
    ASM("mrc p15, 0, %0, c15, c12, 0" : "=r"(found) :);
    STOP();
    changed = (found ^ start) & COUNTING;
    ASM("mrc p15, 0, %0, c15, c12, 2\n"
        "mrc p15, 0, %1, c15, c12, 3\n"
        "mrc p15, 0, %2, c15, c12, 1\n"
        "mrc p15, 0, %3, c15, c12, 0\n"
        "stm %4, {%5, %6, %0, %1, %2, %3}"
        : "=&r"(first), "=&r"(second), "=&r"(cycles), "=&r"(pmcr)
        : "r"(place), "r"(caveats), "r"(changed));
}
