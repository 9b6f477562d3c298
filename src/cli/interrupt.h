/* Ctrl-C, SIGTERM and SIGHUP as a request to stop at the next safe point. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on the first such signal only sets a flag. A second Ctrl-C ends the process at once. */
void interrupt_catch(void);
bool interrupt_requested(void);

#endif
