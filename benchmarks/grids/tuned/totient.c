#include <math.h>
#include <stdio.h>
static long long points, violations;
static int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }
int main(void) {
    for (int n = 1; n <= 12000; n++) {
        int phi = 0;
        for (int k = 1; k <= n; k++) phi += gcd(k, n) == 1;
        points++; violations += !(3*phi > n);
    }
    printf("%lld %lld\n", points, violations);
}
