#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static long long points, violations;
static int p[15], used[15];
static void place(int i) {
    if (i > 14) { points++; violations += !(p[1] < p[14]); return; }
    for (int v = 1; v <= 14; v++)
        if (!used[v] && (i == 1 || (i % 2 ? p[i - 1] > v : p[i - 1] < v))) { used[v] = 1; p[i] = v; place(i + 1); used[v] = 0; }
}
int main(void) {
    place(1);
    printf("%lld %lld\n", points, violations);
}
