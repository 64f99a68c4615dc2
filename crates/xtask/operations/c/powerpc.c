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

#include "twin.h"

#define GET(spr) ({ uint32_t got; ASM("mfspr %0, " #spr : "=r"(got) :); got; })

#define MMCR0 (1 << 6 | 2)
#define MMCR1 (5 << 27)
/* PMC4 holds this, to show whether other code zeroes them all. */
#define CANARY (1 << 30)

struct counts {
    uint32_t words[3], changed, caveats;
    /* The time base at each end. */
    uint32_t opened[2], closed[2];
};

/* What is known before the work is stored before it, so that no register has to keep it. */
void cost_measure(const struct monitor *monitor, struct counts *out) {
    uint32_t disable = 0x80000000, zero = 0;
    out->caveats = monitor->caveats;
    ASM("mtspr 952, %2\nmtspr 956, %3\n"
        "mtspr 953, %3\nmtspr 954, %3\nmtspr 957, %3\nmtspr 958, %4\n"
        "mftbu %0\nmftb %1"
        : "=r"(out->opened[0]), "=r"(out->opened[1]), "+r"(disable), "+r"(zero)
        : "r"(CANARY));
    ASM("mtspr 956, %0\nisync\nmtspr 952, %1\nisync" : : "r"(MMCR1), "r"(MMCR0));
    work();
    uint32_t mmcr0 = GET(952), mmcr1 = GET(956);
    STOP();
    out->changed = (mmcr0 ^ MMCR0) | (mmcr1 ^ MMCR1) | (GET(958) ^ CANARY);
    ASM("isync\nmfspr %0, 953\nmfspr %1, 954\nmfspr %2, 957\nmftb %4\nmftbu %3"
        : "=r"(out->words[0]), "=r"(out->words[1]), "=r"(out->words[2]),
          "=r"(out->closed[0]), "=r"(out->closed[1]) :);
}
