/* The loops that a user would write for the claims of enumeration.py: variables in the order of the statement, bounds
   from the hypotheses, denominators cleared by hand, and int wherever int is wide enough. Usage: loops NAME SIZE */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long long points, violations;
static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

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

static void ramanujan(int n) {
    for (int k = 1; k <= n; k++) {
        points++;
        violations += k / 3 + (k + 2) / 6 + (k + 4) / 6 != k / 2 + (k + 3) / 6;
    }
}

static void reflection(int n) {
    for (int m = 1; m <= n; m++)
    for (int a = 1; a < m; a++) {
        points++;
        violations += a * a % m != (m - a) * (m - a) % m;
    }
}

static void schur(int n) {
    for (long long x = 1; x <= n; x++)
    for (long long y = 1; y <= n; y++)
    for (long long z = 1; z <= n; z++) {
        points++;
        violations += x * x * x * (x - y) * (x - z) + y * y * y * (y - x) * (y - z) + z * z * z * (z - x) * (z - y) < 0;
    }
}

static void mediant(int n) {
    for (int a = 1; a <= n; a++)
    for (int b = 1; b <= n; b++)
    for (int c = 1; c <= n; c++)
    for (int d = 1; d <= n; d++)
        if (a * d < b * c) {
            points++;
            violations += !(a * (b + d) < (a + c) * b && (a + c) * d < c * (b + d));
        }
}

static void dice(int n) {
    long long (*counts)[2] = calloc(n, sizeof *counts);
    int (*example)[5] = calloc(n, sizeof *example);
    for (int a = 1; a <= n; a++)
    for (int b = 1; b <= n; b++)
    for (int c = 1; c <= n; c++)
    for (int d = 1; d <= n; d++)
    for (int e = 1; e <= n; e++) {
        int top = max(max(max(max(a, b), c), d), e), key = top - min(min(min(min(a, b), c), d), e);
        if (!counts[key][0]++) memcpy(example[key], (int[]){a, b, c, d, e}, sizeof *example);
        counts[key][1] += !(a + b + c + d + e > 2 * top);
    }
    for (int key = 0; key < n; key++) {
        points += counts[key][0], violations += counts[key][1];
        for (int i = 0; i < 5; i++) fprintf(stderr, "%d ", example[key][i]);
    }
}

static void paths(int n) {
    for (int a = 0; a <= n; a++)
    for (int b = 0; a + b <= n; b++)
    for (int c = 0; a + b + c <= n; c++)
    for (int d = 0; d <= n; d++)
    for (int e = 0; e <= n; e++)
    for (int f = 0; f <= n; f++)
    for (int g = 0; g <= n; g++) {
        points++;
        violations += !(min(min(a + d, b + e), a + c + e) + min(f, g)
                        <= max(min(a, b) + f, min(d, e) + g) + abs(a - e));
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
#define RUN(name) if (!strcmp(argv[1], #name)) name(atoi(argv[2]))
    RUN(proposition); RUN(residues); RUN(floors); RUN(minima); RUN(quadruples); RUN(cubes); RUN(table);
    RUN(ramanujan); RUN(reflection); RUN(schur); RUN(mediant); RUN(dice); RUN(paths);
    printf("{\"points\": %lld, \"violations\": %lld}\n", points, violations);
}
