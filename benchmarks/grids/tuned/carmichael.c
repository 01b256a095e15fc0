#include <math.h>
#include <stdio.h>
static long long points, violations;
static int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }
static int isprime(int n) { if (n < 2) return 0; for (int d = 2; d*d <= n; d++) if (n % d == 0) return 0; return 1; }
static long long power(long long a, int e, int n) {
    long long result = 1;
    for (; e; e >>= 1, a = a*a % n) if (e & 1) result = result*a % n;
    return result;
}
int main(void) {
    for (int n = 4; n <= 1000000; n++) {
        if (isprime(n)) continue;
        int found = 0;
        for (int a = 2; a < n && !found; a++) found = gcd(a, n) == 1 && power(a, n - 1, n) != 1;
        points++; violations += !found;
    }
    printf("%lld %lld\n", points, violations);
}
