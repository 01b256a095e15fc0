#include <math.h>
#include <stdio.h>
static long long points, violations;
static int c[4][5];
static void paint(int i, int j) {
    if (i == 4) { points++; violations += c[0][0] == c[3][4]; return; }
    for (int v = 1; v <= 4; v++)
        if ((j == 0 || c[i][j - 1] != v) && (i == 0 || c[i - 1][j] != v)) {
            c[i][j] = v;
            if (j == 4) paint(i + 1, 0); else paint(i, j + 1);
        }
}
int main(void) {
    paint(0, 0);
    printf("%lld %lld\n", points, violations);
}
