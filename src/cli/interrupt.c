#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool requested;

static void request_stop(int signal_number)
{
    (void)signal_number;
    requested = true;
}

/* A signal that the parent ignores stays ignored: SIGHUP under nohup, SIGINT for `&` in a script.
 */
static void catch_signal(int signal_number, int flags)
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return;
    action = (struct sigaction){.sa_handler = request_stop, .sa_flags = SA_RESTART | flags};
    sigemptyset(&action.sa_mask);
    sigaction(signal_number, &action, NULL);
}

void interrupt_catch(void)
{
    /* Schedulers and closing terminals may send their signal twice, so only Ctrl-C is reset. */
    catch_signal(SIGTERM, 0);
    catch_signal(SIGHUP, 0);
    catch_signal(SIGINT, (int)SA_RESETHAND);
}

bool interrupt_requested(void)
{
    return requested;
}
