#include "reader.h"

// The Vita's.
typedef int SceUID;
SceUID sceKernelLoadStartModule(const char *path, unsigned size, void *arguments, int flags,
                                void *options, int *status);

extern char buffer[];
extern uint32_t length;

// example: measure_frame
// statements: sceKernelLoadStartModule
// statements: tickmark_regions_begin
// statements: tickmark_names_buffer
// statements: tickmark_sampling_start
// statements: tickmark_mock_emit
