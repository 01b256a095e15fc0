#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static long long points, violations;
#define EACH(x) for (int x = -5; x <= 6; x++)
int main(void) {
    EACH(a) EACH(b) EACH(c) EACH(d) EACH(e) EACH(f) EACH(g) EACH(h) EACH(i)
        if (a*(e*i - f*h) - b*(d*i - f*g) + c*(d*h - e*g) == 1) { points++; violations += a + e + i == 0; }
    printf("%lld %lld\n", points, violations);
}
