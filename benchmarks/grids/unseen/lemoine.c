#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static long long points, violations;
static int isprime(int n) { if (n < 2) return 0; for (int d = 2; d*d <= n; d++) if (n % d == 0) return 0; return 1; }
int main(void) {
    for (int n = 7; n <= 4000000; n += 2) {
        int found = 0;
        for (int q = 2; q <= n && !found; q++) found = isprime(q) && isprime(n - 2*q);
        points++; violations += !found;
    }
    printf("%lld %lld\n", points, violations);
}
