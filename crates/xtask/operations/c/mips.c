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

#include "twin.h"

#define GET(where) ({ uint32_t got; ASM("mfc0 %0, " where : "=r"(got) :); got; })

/* The bits of a control word that bear on a count: the event, the interrupt and the modes. */
#define COUNTING 0x7FFF

struct counts {
    uint32_t words[3], changed, caveats;
    /* Count at each end. */
    uint32_t opened, closed;
};

/* The driver's window zeroes all four counters for this plan, so neither side has a canary. What is
   known before the work is stored before it, so that no register has to keep it. */
void cost_measure(const struct monitor *monitor, struct counts *out) {
    out->caveats = monitor->caveats;
    out->opened = GET("$9");
    ASM("mtc0 %0, $25, 0\nmtc0 %1, $25, 2\nmtc0 %2, $25, 6\nehb\n"
        "mtc0 $0, $25, 1\nmtc0 $0, $25, 3\nmtc0 $0, $25, 7"
        : : "r"(CONTROL(0)), "r"(CONTROL(1)), "r"(CONTROL(0x18)));
    work();
    ASM("mfc0 %0, $25, 1\nmfc0 %1, $25, 3\nmfc0 %2, $25, 7"
        : "=r"(out->words[0]), "=r"(out->words[1]), "=r"(out->words[2]) :);
    uint32_t changed = (GET("$25, 0") ^ CONTROL(0)) | (GET("$25, 2") ^ CONTROL(1)) |
                       (GET("$25, 6") ^ CONTROL(0x18));
    STOP();
    out->closed = GET("$9");
    out->changed = changed & COUNTING;
}
