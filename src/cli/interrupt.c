#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* Atomic, as the handler may run on any of the library's threads. */
static atomic_bool requested;

static void request_stop(int signal_number)
{
    (void)signal_number;
    requested = true;
}

void interrupt_catch(void)
{
    /* Schedulers and closing terminals may send their signal twice, so only Ctrl-C is reset. */
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);

    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaction(SIGHUP, &action, NULL);

    action.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

bool interrupt_requested(void)
{
    return requested;
}
