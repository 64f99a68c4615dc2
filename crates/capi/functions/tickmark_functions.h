// Makes a region of each function that is compiled with -finstrument-functions. MIT licence.
//
// Compile tickmark_functions.c into the program. docs/c.md is the manual.

#ifndef TICKMARK_FUNCTIONS_H
#define TICKMARK_FUNCTIONS_H

#include "tickmark.h"

#ifdef __cplusplus
extern "C" {
#endif

// Joins tickmark_global with `tm`, sends the calling thread's functions there, and measures the hooks'
// cost. Call it straight after each tickmark_regions_begin.
//
// It gives TICKMARK_ERROR_OUT_OF_ORDER if a region has been opened since, and
// TICKMARK_ERROR_OUT_OF_RANGE if another thread has begun whose number is the same modulo
// TICKMARK_FUNCTION_THREADS.
tickmark_status tickmark_functions_begin(tickmark_handle *tm);

#ifdef __cplusplus
}
#endif

#endif
