#include <stddef.h>

#include "tickmark.h"

#ifdef PLATFORM_vita
#define OPEN(tm) tickmark_open_vita(tm, 1, 0, 444)
#elif defined(PLATFORM_switch)
// As the Switch's kernel does.
#define OPEN(tm) \
  __extension__({ __asm__ volatile("msr pmuserenr_el0, %0" : : "r"(1ul)); tickmark_open(tm, NULL, 0); })
#else
#define OPEN(tm) tickmark_open(tm, NULL, 0)
#endif
