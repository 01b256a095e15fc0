#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static long long points, violations;
static int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }
int main(void) {
    for (int c = 1; c <= 2500; c++)
        for (int b = 1; b <= c; b++)
            for (int a = 1; a <= b; a++)
                if ((a*a + b*b + c*c) % (a*b + 1) == 0) { points++; violations += gcd(a, c) != 1; }
    printf("%lld %lld\n", points, violations);
}
