#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static long long points, violations;
int main(void) {
    for (int n = 1; n <= 2000000; n++) {
        int ok = 1;
        for (int d = 2; d*d <= n && ok; d++) ok = n % (d*d) != 0;
        points++; violations += !ok;
    }
    printf("%lld %lld\n", points, violations);
}
