#include <stdint.h>

#define ASM(...) __asm__ volatile(__VA_ARGS__ : "memory")
#define MARK() ASM("mov r9, r9" : :)
#define SELECT(n) ASM("mcr p15, 0, %0, c9, c12, 5\nisb" : : "r"(n))
#define READ_NUMBER(n, value) SELECT(n); ASM("mrc p15, 0, %0, c9, c13, 2" : "=r"(value) :)
#define READ(value) READ_NUMBER(0, value)

/* Bit 27 counts in Hyp mode. The filters are unknown after reset, the cycle counter's too. */
#define TYPE(n, event) SELECT(n); ASM("mcr p15, 0, %0, c9, c13, 1" : : "r"(1 << 27 | (event)))

#define START()                                                                       \
    uint32_t stop = 0;                                                                \
    TYPE(0, 0x08);                                                                    \
    TYPE(1, 0x03);                                                                    \
    TYPE(31, 0);                                                                      \
    ASM("mcr p15, 0, %0, c9, c12, 1\nmcr p15, 0, %0, c9, c12, 3" : : "r"(0x80000003)); \
    ASM("isb\nmcr p15, 0, %1, c9, c12, 0\nisb" : "+r"(stop) : "r"(7))
#define STOP() ASM("isb\nmcr p15, 0, %0, c9, c12, 0\nisb" : : "r"(stop))

#include "twin.h"

#define GET(value, where) ASM("mrc p15, 0, %0, c9, " where : "=r"(value) :)
#define SET(where, value) ASM("mcr p15, 0, %0, c9, " where : : "r"(value))
#define PMCR "c12, 0"
#define PMCNTENSET "c12, 1"
#define PMCNTENCLR "c12, 2"
#define PMOVSR "c12, 3"
#define PMCCNTR "c13, 0"
#define PMXEVTYPER "c13, 1"
#define PMXEVCNTR "c13, 2"
#define PMINTENSET "c14, 1"

#define OURS 0x80000003
/* The bits of PMCR that bear on a count. */
#define COUNTING 0x69
/* A spare counter holds this, to show whether other code zeroes them all. */
#define SPARE 3
#define CANARY (1 << 30)

struct counts {
    uint32_t changed, first, second, cycles, flags, caveats;
};

/* Constants stay in registers, and with the results in rising ones, one instruction stores them all. */
void cost_measure(const struct monitor *monitor, struct counts *out) {
    uint32_t stop = 0, ours = OURS, filter = 1 << 27;
    /* The start would zero the canary, so the event counters are zeroed before it is set. */
    ASM("mcr p15, 0, %2, c9, " PMCR : "+r"(ours), "+r"(filter) : "r"(2));
    SET(PMCNTENCLR, 1 << SPARE);
    SELECT(SPARE);
    SET(PMXEVCNTR, CANARY);
    SELECT(stop);
    SET(PMXEVTYPER, filter | 0x08);
    SELECT(1);
    SET(PMXEVTYPER, filter | 0x03);
    SELECT(31);
    SET(PMXEVTYPER, filter);
    SET(PMCNTENSET, ours);
    SET(PMOVSR, ours);
    ASM("isb\nmcr p15, 0, %1, c9, c12, 0\nisb" : "+r"(stop) : "r"(5));
    work();
    uint32_t pmcr, canary, types, type, enabled;
    register uint32_t changed __asm__("r0"), first __asm__("r1"), second __asm__("r2");
    register uint32_t cycles __asm__("r3"), flags __asm__("r12"), caveats __asm__("lr");
    GET(pmcr, PMCR);
    STOP();

    SELECT(SPARE);
    GET(canary, PMXEVCNTR);
    changed = (canary ^ CANARY) | ((pmcr ^ 1) & COUNTING);
    SELECT(stop);
    GET(types, PMXEVTYPER);
    GET(first, PMXEVCNTR);
    SELECT(1);
    GET(type, PMXEVTYPER);
    GET(second, PMXEVCNTR);
    /* Of a type, only the event in the low half and the two top bits read as they were written. */
    types = (types ^ 0x08) | (type ^ 0x03);
    changed |= types << 16;
    SELECT(31);
    GET(type, PMXEVTYPER);
    GET(cycles, PMCCNTR);
    GET(enabled, PMCNTENSET);
    changed |= (types | type) >> 30 | (ours & ~enabled);
    /* A sampler keeps its counter in the upper half. */
    if (__builtin_expect((int32_t)(first | second | cycles) < 0, 0) && monitor->is_privileged) {
        GET(enabled, PMINTENSET);
        changed |= (first >> 31 | second >> 31 << 1 | cycles >> 31 << 31) & enabled;
    }
    GET(flags, PMOVSR);
    caveats = monitor->caveats;
    ASM("stm %0, {%1, %2, %3, %4, %5, %6}"
        : : "r"(out), "r"(changed), "r"(first), "r"(second), "r"(cycles), "r"(flags), "r"(caveats));
}
