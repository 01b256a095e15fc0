#include <math.h>
#include <stdio.h>
static long long points, violations;
static int isprime(int n) { if (n < 2) return 0; for (int d = 2; d*d <= n; d++) if (n % d == 0) return 0; return 1; }
static int p[19], used[19];
static void place(int i) {
    if (i > 18) { if (isprime(p[18] + p[1])) { points++; violations += !(p[2] < p[18]); } return; }
    for (int v = 1; v <= 18; v++)
        if (!used[v] && isprime(p[i - 1] + v)) { used[v] = 1; p[i] = v; place(i + 1); used[v] = 0; }
}
int main(void) {
    p[1] = used[1] = 1;
    place(2);
    printf("%lld %lld\n", points, violations);
}
