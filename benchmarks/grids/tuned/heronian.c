#include <math.h>
#include <stdio.h>
static long long points, violations;
static int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }
int main(void) {
    for (long long c = 1; c <= 2500; c++)
        for (long long b = c/2 + 1; b <= c; b++)
            for (long long a = c - b + 1; a <= b; a++) {
                long long S = (a + b + c)*(b + c - a)*(a + c - b)*(a + b - c), root = sqrt(S);
                if (root*root == S && root % 4 == 0) { points++; violations += gcd(gcd(a, b), c) == 1; }
            }
    printf("%lld %lld\n", points, violations);
}
