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

#define READ_ALL(a, b, c) \
    ASM("mrs %0, pmevcntr0_el0\nmrs %1, pmevcntr1_el0\nmrs %2, pmccntr_el0" : "=r"(a), "=r"(b), "=r"(c) :)

#include "twin.h"
