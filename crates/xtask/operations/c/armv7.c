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

#define READ_ALL(a, b, c) \
    READ_NUMBER(0, a);    \
    READ_NUMBER(1, b);    \
    ASM("mrc p15, 0, %0, c9, c13, 0" : "=r"(c) :)

#include "twin.h"
