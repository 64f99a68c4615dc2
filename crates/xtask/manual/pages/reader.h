// What a fragment takes for granted: the usual headers, a handle, and the reader's own code.

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include "tickmark.h"

// A block may declare it again.
static tickmark_handle tm;

extern int running;
void run_frame(void);
void run_game(void);
void update_world(void);
void wait_for_retrace(void);
