/* The example program: three threads, each busy with a puzzle of its own for about half a second. */
#include <pthread.h>
#include <stdio.h>

__attribute__((noinline)) int is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

void *count_primes(void *result)
{
    unsigned count = 0;
    for (unsigned number = 2; number < 3000000; number++)
        count += is_prime(number);
    *(unsigned *)result = count;
    return NULL;
}

__attribute__((noinline)) unsigned collatz_steps(unsigned long long number)
{
    unsigned steps = 0;
    for (; number != 1; steps++)
        number = number % 2 ? 3 * number + 1 : number / 2;
    return steps;
}

void *longest_collatz(void *result)
{
    unsigned longest = 0;
    for (unsigned start = 1; start < 1000000; start++) {
        const unsigned steps = collatz_steps(start);
        if (steps > longest)
            longest = steps;
    }
    *(unsigned *)result = longest;
    return NULL;
}

__attribute__((noinline)) unsigned fibonacci(unsigned index)
{
    if (index < 2)
        return index;
    return fibonacci(index - 1) + fibonacci(index - 2);
}

int main(void)
{
    unsigned primes, steps;
    pthread_t first, second;
    if (pthread_create(&first, NULL, count_primes, &primes) || pthread_create(&second, NULL, longest_collatz, &steps))
        return 1;
    const unsigned rabbits = fibonacci(38);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    printf("%u primes, %u steps, %u rabbits\n", primes, steps, rabbits);
    return 0;
}
