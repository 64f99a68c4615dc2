// Passes the header's test of its target. Its assembly is never assembled.
#define __powerpc__ 1

void work(void);

// statements: frame_start
