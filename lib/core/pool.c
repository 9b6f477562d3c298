#include "core/pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

/* Long enough to bridge the serial parts of a training step. */
#define POLL_SECONDS 200e-6

/* The caller that sets `reserved` owns the rest until it clears it. */
typedef struct worker {
    _Alignas(64) atomic_bool reserved;
    bool started;
    sem_t offered; /* whoever takes this, the worker or the caller, runs the share */
    sem_t finished;
    cg_share *share;
    void *context;
    int index;
} worker;

static worker workers[CG_MAX_THREADS - 1];

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Waking a thread takes as long as a small share, so poll first, but yield to any other work. */
static void await(sem_t *event)
{
    for (const double end = seconds_now() + POLL_SECONDS; seconds_now() < end; sched_yield())
        if (sem_trywait(event) == 0)
            return;
    while (sem_wait(event) != 0) /* interrupted by a signal */
        continue;
}

static void *serve(void *argument)
{
    for (worker *self = argument;;) {
        await(&self->offered);
        self->share(self->context, self->index);
        sem_post(&self->finished);
    }
    return NULL;
}

/* A forked child has none of the parent's threads. */
static void forget_workers(void)
{
    memset(workers, 0, sizeof workers);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

/* Signals are for the host's threads, except those that a crash raises. */
static bool start(worker *w)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    sem_init(&w->offered, 0, 0);
    sem_init(&w->finished, 0, 0);
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    pthread_t thread;
    w->started = pthread_create(&thread, NULL, serve, w) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (w->started)
        pthread_detach(thread);
    return w->started;
}

/* Takes the first idle workers, so that a lone caller gives each the same share every time and it
 * finds its data in its own cache. Returns how many it got. */
static int reserve(worker **team, int wanted)
{
    int count = 0;
    for (worker *w = workers; w < workers + CG_MAX_THREADS - 1 && count < wanted; w++) {
        if (atomic_exchange(&w->reserved, true))
            continue;
        if (!w->started && !start(w)) {
            w->reserved = false;
            break;
        }
        team[count++] = w;
    }
    return count;
}

void cg_pool_run(int count, cg_share *share, void *context)
{
    worker *team[CG_MAX_THREADS - 1];
    const int size = reserve(team, count - 1);
    for (int i = 0; i < size; i++) {
        team[i]->share = share;
        team[i]->context = context;
        team[i]->index = 1 + i;
        sem_post(&team[i]->offered);
    }
    share(context, 0);
    for (int index = 1 + size; index < count; index++)
        share(context, index);
    for (int i = 0; i < size; i++) {
        if (sem_trywait(&team[i]->offered) == 0) {
            share(context, 1 + i);
            sem_post(&team[i]->finished);
        }
    }
    for (int i = 0; i < size; i++) {
        await(&team[i]->finished);
        team[i]->reserved = false;
    }
}
