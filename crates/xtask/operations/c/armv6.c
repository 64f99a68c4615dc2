#include <stdint.h>

#define ASM(...) __asm__ volatile(__VA_ARGS__ : "memory")
#define MARK() ASM("mov r9, r9" : :)
#define READ(value) ASM("mrc p15, 0, %0, c15, c12, 2" : "=r"(value) :)

/* The stop word passes through the start, so that it is not built inside the window. */
#define START()        \
    uint32_t stop = 0; \
    ASM("mcr p15, 0, %1, c15, c12, 0" : "+r"(stop) : "r"(0x0070B707))
#define STOP() ASM("mcr p15, 0, %0, c15, c12, 0" : : "r"(stop))

#define READ_ALL(a, b, c)                \
    ASM("mrc p15, 0, %0, c15, c12, 2\n" \
        "mrc p15, 0, %1, c15, c12, 3\n" \
        "mrc p15, 0, %2, c15, c12, 1"   \
        : "=r"(a), "=r"(b), "=r"(c) :)

#include "twin.h"
