// relay PASSES: threads hand one byte round a ring of pipes, so that each pass is a switch. Prints the
// nanoseconds that all threads lived, and those of the first.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { threads = 32, deepest = 16 };

static int pipes[threads][2];
static long rounds;
static long lives[threads];
static volatile long sink;

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void pass(long own, long depth) {
    char byte;
    if (depth > 0)
        pass(own, depth - 1);
    else if (read(pipes[own][0], &byte, 1) != 1 || write(pipes[(own + 1) % threads][1], &byte, 1) != 1)
        exit(1);
    ++sink;
}

static void* run(void* argument) {
    const long own = (long)argument;
    for (long round = 0; round < rounds; ++round)
        pass(own, (own + round) % deepest);
    lives[own] += now();
    return NULL;
}

int main(int count, char** words) {
    if (count != 2)
        return 1;
    rounds = atol(words[1]) / threads;
    lives[0] = -now();

    // On one CPU a switch costs the least. A batch thread that is woken does not preempt its waker.
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) ||
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}))
        return 1;

    pthread_t others[threads];
    for (long own = 0; own < threads; ++own)
        if (pipe(pipes[own]))
            return 1;
    for (long own = 1; own < threads; ++own) {
        lives[own] = -now();
        if (pthread_create(&others[own], NULL, run, (void*)own))
            return 1;
    }
    if (write(pipes[0][1], "", 1) != 1)
        return 1;
    run(NULL);
    long sum = lives[0];
    for (long own = 1; own < threads; ++own) {
        pthread_join(others[own], NULL);
        sum += lives[own];
    }
    printf("%ld %ld\n", sum, lives[0]);
}
