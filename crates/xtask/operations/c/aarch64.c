#include <stdint.h>

#define WORD uint64_t
#define ASM(...) __asm__ volatile(__VA_ARGS__ : "memory")
#define MARK() ASM("mov x9, x9" : :)
#define READ(value) ASM("mrs %0, pmevcntr0_el0" : "=r"(value) :)

/* Bit 27 counts at EL2. The filters are unknown after reset, the cycle counter's too. */
#define FILTER()                 \
    uint64_t filter = 1ul << 27; \
    ASM("" : "+r"(filter) :)
#define TYPE(name, event) ASM("msr " name ", %0" : : "r"(filter + (event)))

/* Bit 6 of PMCR keeps the cycle counter's flag for 64 bits. */
#define START()                                                              \
    uint64_t stop = 0x40;                                                    \
    FILTER();                                                                \
    TYPE("pmevtyper0_el0", 0x08);                                            \
    TYPE("pmevtyper1_el0", 0x03);                                            \
    TYPE("pmccfiltr_el0", 0);                                                \
    ASM("msr pmcntenset_el0, %0\nmsr pmovsclr_el0, %0" : : "r"(0x80000003ul)); \
    ASM("isb\nmsr pmcr_el0, %1\nisb" : "+r"(stop) : "r"(0x47ul))
#define STOP() ASM("isb\nmsr pmcr_el0, %0\nisb" : : "r"(stop))

#include "twin.h"

#define GET(name) ({ uint64_t got; ASM("mrs %0, " name : "=r"(got) :); got; })
#define SET(name, value) ASM("msr " name ", %0" : : "r"((uint64_t)(value)))

#define OURS 0x80000003u
/* The bits of PMCR that bear on a count, and those of a type that read as they were written. */
#define COUNTING 0xE1
#define AS_WRITTEN 0xF400FFFF
/* Counter 5 holds this, to show whether other code zeroes them all. */
#define CANARY (1u << 30)

struct counts {
    uint32_t first, second, changed, caveats;
    uint64_t cycles, flags;
};

__attribute__((optimize("omit-frame-pointer")))
void cost_measure(const struct monitor *monitor, struct counts *out) {
    uint64_t stop = 0x40, ours = OURS;
    /* The start would zero the canary, so the event counters are zeroed before it is set. */
    SET("pmcr_el0", 0x42);
    SET("pmcntenclr_el0", 1 << 5);
    ASM("isb" : :);
    SET("pmevcntr5_el0", CANARY);
    FILTER();
    TYPE("pmevtyper0_el0", 0x08);
    TYPE("pmevtyper1_el0", 0x03);
    TYPE("pmccfiltr_el0", 0);
    ASM("msr pmcntenset_el0, %0\nmsr pmovsclr_el0, %0" : "+r"(ours) :);
    ASM("isb\nmsr pmcr_el0, %1\nisb" : "+r"(stop) : "r"(0x45ul));
    work();
    uint32_t pmcr = GET("pmcr_el0");
    STOP();

    uint32_t changed = (GET("pmevcntr5_el0") ^ CANARY) | ((pmcr & COUNTING) - 0x41);
    uint32_t types = GET("pmevtyper0_el0") ^ 0x08, first = GET("pmevcntr0_el0");
    types |= GET("pmevtyper1_el0") ^ 0x03;
    uint32_t second = GET("pmevcntr1_el0");
    types |= GET("pmccfiltr_el0");
    uint64_t cycles = GET("pmccntr_el0");
    changed |= (types & AS_WRITTEN) | (ours & ~GET("pmcntenset_el0"));
    /* A sampler keeps its counter in the upper half. */
    if (__builtin_expect((int32_t)(first | second) < 0, 0) && monitor->is_privileged)
        changed |= (first >> 31 | second >> 31 << 1) & GET("pmintenset_el1");
    *out = (struct counts){first, second, changed, monitor->caveats, cycles, GET("pmovsclr_el0")};
}
