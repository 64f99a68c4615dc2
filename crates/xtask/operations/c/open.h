#include <stddef.h>

#include "tickmark.h"

#ifdef PLATFORM_vita
#define OPEN(tm) tickmark_open_vita(tm, 1, 0, 444)
#else
#define OPEN(tm) tickmark_open(tm, NULL, 0)
#endif
