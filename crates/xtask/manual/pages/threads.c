#include "reader.h"

// libogc's.
typedef uint32_t lwp_t;
lwp_t LWP_GetSelf(void);

extern tickmark_node nodes[];

// statements: tickmark_threads_join
