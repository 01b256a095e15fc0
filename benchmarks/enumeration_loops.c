/* The loops that a user would write for the claims of enumeration.py: variables in the order of the statement, bounds
   from the hypotheses, denominators cleared by hand, and int wherever int is wide enough. Usage: loops NAME SIZE */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long long points, violations;
static inline int min(int a, int b) { return a < b ? a : b; }

static inline int lam8(int I, int J, int K, int K0) {
    if (I + K0 > J + K) return 4 * (K * J - K * K0 + I * K0);
    if (J + K0 > I + K) return 4 * (K * I - K * K0 + J * K0);
    if (K + K0 > I + J) return 4 * I * J;
    return 2 * (K + K0) * (I + J) - (I - J) * (I - J) - (K + K0) * (K + K0) + ((I + J + K + K0) & 1);
}

static void proposition(int n) {
    for (int M = 1; M <= n; M++)
    for (int N = 1; N <= n; N++)
    for (int H = 1; H <= min(M, N); H++)
    for (int r = 0; r < H; r++)
    for (int a = r; a <= H; a++)
    for (int b = r; b <= H + r - a; b++) {
        int loc = 4 * (M * N - (M - a) * (N - b)) + lam8(M - a, N - b, H - a - b + r, 0), lam = lam8(M, N, H, r);
        int equal = M - N > H - r ? b == r : N - M > H - r ? a == r
                  : a - r <= (M - N + H - r + 1) / 2 && b - r <= (N - M + H - r + 1) / 2;
        points++;
        violations += !(loc >= lam && (loc == lam) == equal);
    }
}

static void residues(int n) {
    for (int k = 1; k <= n; k++) {
        int x = k % 1009;
        points++;
        violations += (x * x + 3 * x + 7) % 1009 == k % 13;
    }
}

static void floors(int n) {
    for (int a = 1; a <= n; a++)
    for (int b = 1; b <= n; b++)
    for (int c = 1; c <= n; c++) {
        points++;
        violations += !(a / c + b / c <= (a + b) / c);
    }
}

static void minima(int n) {
    for (int a = 0; a <= n; a++)
    for (int b = 0; b <= n; b++)
    for (int c = 0; c <= n; c++)
    for (int d = 0; d <= n; d++)
    for (int e = 0; e <= n; e++)
    for (int f = 0; f <= n; f++)
    for (int g = 0; g <= n; g++) {
        points++;
        violations += !(min(a + b, c + d) + min(e, f) * g <= min(a + b + e * g, c + d + f * g));
    }
}

static void quadruples(int n) {
    for (int a = 1; a <= n; a++)
    for (int b = a; b <= n; b++)
    for (int c = b; c <= n; c++)
    for (int d = c; d <= n; d++)
        if (a * a + b * b + c * c == d * d) {
            points++;
            violations += 1LL * a * b * c * d % 12 != 0;
        }
}

static void cubes(int n) {
    for (long long x = 1; x <= n; x++)
    for (long long y = 1; y <= x; y++) {
        points++;
        violations += !(4 * (x * x * x + y * y * y) >= (x + y) * (x + y) * (x + y));
    }
}

static void table(int n) {
    long long counts[7] = {0};
    int example[7][3] = {{0}};
    for (int a = 1; a <= n; a++)
    for (int b = 1; b <= n; b++)
    for (int c = 1; c <= n; c++) {
        int key = (a * b + c * c) % 7;
        if (!counts[key]++) example[key][0] = a, example[key][1] = b, example[key][2] = c;
        points++;
        violations += !(a * a + b * b + c * c >= a * b + b * c + c * a);
    }
    for (int key = 0; key < 7; key++)
        fprintf(stderr, "%lld %d %d %d\n", counts[key], example[key][0], example[key][1], example[key][2]);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
#define RUN(name) if (!strcmp(argv[1], #name)) name(atoi(argv[2]))
    RUN(proposition); RUN(residues); RUN(floors); RUN(minima); RUN(quadruples); RUN(cubes); RUN(table);
    printf("{\"points\": %lld, \"violations\": %lld}\n", points, violations);
}
