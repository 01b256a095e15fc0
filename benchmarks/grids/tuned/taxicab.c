#include <math.h>
#include <stdio.h>
static long long points, violations;
int main(void) {
    for (long long b = 1; b <= 1000; b++)
        for (long long a = 1; a < b; a++)
            for (long long c = a + 1; 2*c*c*c <= a*a*a + b*b*b; c++) {
                long long rest = a*a*a + b*b*b - c*c*c, d = llround(cbrt(rest));
                if (d*d*d == rest && c <= d && d < b) { points++; violations += (a + b) % 2; }
            }
    printf("%lld %lld\n", points, violations);
}
