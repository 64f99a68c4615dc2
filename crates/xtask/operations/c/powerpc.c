#include <stdint.h>

#define ASM(...) __asm__ volatile(__VA_ARGS__ : "memory")
#define MARK() ASM("ori 9, 9, 0" : :)
#define READ(value) ASM("mfspr %0, 953" : "=r"(value) :)

/* Stop, zero, note the time base, which is the only evidence of a wrap, then MMCR1 and MMCR0. */
#define START()                                                  \
    uint32_t high, low, disable = 0x80000000, zero = 0;          \
    ASM("mtspr 952, %2\nmtspr 956, %3\n"                         \
        "mtspr 953, %3\nmtspr 954, %3\nmtspr 957, %3\n"          \
        "mftbu %0\nmftb %1\n"                                    \
        "mtspr 956, %4\nisync\nmtspr 952, %5\nisync"             \
        : "=&r"(high), "=&r"(low), "+r"(disable), "+r"(zero)     \
        : "r"(5 << 27), "r"(1 << 6 | 2))
#define STOP() ASM("isync\nmtspr 952, %0\nisync\nmtspr 956, %1" : : "r"(disable), "r"(zero))

#define READ_ALL(a, b, c) \
    ASM("isync\nmfspr %0, 953\nmfspr %1, 954\nmfspr %2, 957" : "=r"(a), "=r"(b), "=r"(c) :)

#include "twin.h"
