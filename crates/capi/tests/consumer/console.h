// Stands in for a console's console.h, where there is no SDK.

#include <tickmark.h>

int32_t console_write(void *unused, const char *text, uint32_t length);
tickmark_status console_open(tickmark_handle *tm);
int console_close(tickmark_handle *tm);

#if __has_include(<tickmark_ogc.h>)
#include <tickmark_ogc.h>
void VIDEO_WaitVSync(void);
#endif
