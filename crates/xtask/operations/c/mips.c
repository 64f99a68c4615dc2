#include <stdint.h>

#define ASM(...) __asm__ volatile(__VA_ARGS__ : "memory")
#define MARK() ASM("ori $9, $9, 0" : :)
#define READ(value) ASM("mfc0 %0, $25, 1" : "=r"(value) :)
#define CONTROL(event) ((event) << 5 | 0xA)

/* Note Count, which is the only evidence of a wrap, enable, then zero. */
#define START()                                                       \
    uint32_t count;                                                   \
    ASM("mfc0 %0, $9\n"                                               \
        "mtc0 %1, $25, 0\nmtc0 %2, $25, 2\nmtc0 %3, $25, 6\nehb\n"    \
        "mtc0 $0, $25, 1\nmtc0 $0, $25, 3\nmtc0 $0, $25, 7"           \
        : "=&r"(count)                                                \
        : "r"(CONTROL(0)), "r"(CONTROL(1)), "r"(CONTROL(0x18)))
#define STOP() ASM("mtc0 $0, $25, 0\nmtc0 $0, $25, 2\nmtc0 $0, $25, 6\nehb" : :)

#define READ_ALL(a, b, c) \
    ASM("mfc0 %0, $25, 1\nmfc0 %1, $25, 3\nmfc0 %2, $25, 7" : "=r"(a), "=r"(b), "=r"(c) :)

#include "twin.h"
