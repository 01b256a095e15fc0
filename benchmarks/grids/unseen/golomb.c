#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static long long points, violations;
static int m[8];
static void place(int k) {
    if (k == 8) { points++; violations += !(m[7] > 50); return; }
    for (int v = m[k - 1] + 1; v <= 72; v++) {
        int ok = 1;
        for (int l = 0; l < k && ok; l++)
            for (int i = 0; i < k && ok; i++)
                for (int j = 0; j < i && ok; j++) ok = v - m[l] != m[i] - m[j];
        if (ok) { m[k] = v; place(k + 1); }
    }
}
int main(void) {
    place(1);
    printf("%lld %lld\n", points, violations);
}
