/* Statements, and the lives of variables. */
void observe(long long);

static int next(void) { static int calls = 10; return calls++; }
static void note(int *value) { observe(*value); }
#define NOTED __attribute__((cleanup(note))) int

static int started;
__attribute__((constructor)) static void start(void) { started = 5; }

static int classify(long long value)
{
    int result = 0;
    switch (value) {
        int skipped;
    case -1: result += 1;
    case 1LL << 40: result += 2; break;
    default: skipped = 9; result = skipped;
    case 3 ... 6: { result += 100; break; case 8: result = 8; }
    }
    return result;
}

static int unrolled(int count)
{
    int rounds = (count + 2) / 3, total = 0;
    switch (count % 3) {
    case 0: do { total += 1;
    case 2:      total += 10;
    case 1:      total += 100;
            } while (--rounds);
    }
    return total;
}

static int interpret(const char *code)
{
    static void *const table[] = { &&stop, &&add, &&twice };
    int value = 0;
    goto *table[*code++];
add: value++; goto *table[*code++];
twice: { int old = value; value += old; goto *table[*code++]; }
stop: return value;
}

static int cleanups(int way)
{
    NOTED a = 1;
    for (int i = 0; i < 2; i++) {
        NOTED b = 20 + i;
        if (way == 0) continue;
        NOTED c = 30;
        if (way == 1) break;
        if (way == 2) return a++;
        if (way == 3) goto out;
    }
out:
    return 0;
}

static long matrix(int n, int rows[n][n + 1]) { return sizeof *rows + rows[n - 1][n]; }

void test(void)
{
    observe(started);
    for (int i = -2; i < 10; i++) observe(classify(i));
    observe(classify(1LL << 40));
    for (int i = 1; i < 8; i++) observe(unrolled(i));
    observe(interpret("\1\2\1\2"));
    for (int way = 0; way < 5; way++) observe(cleanups(way));

    int n = 0;
    while (1) { if (++n < 3) continue; switch (n) { case 3: continue; } break; }
    observe(n);
    do { if (n-- > 2) continue; observe(n); } while (n);
    observe(next() ?: next()); observe(0 && next()); observe(1 || next()); observe(next());
    observe(({ int x = next(); if (x < 0) goto late; x * 2; }));
    n ? observe(1) : (void)0;

    /* A variable lives from the entry of its block, wherever it is declared. */
    int *kept = 0;
again:
    if (kept) { observe(*kept); goto late; }
    int value = 77;
    kept = &value;
    goto again;
    { int inner; late: inner = 4; observe(inner); }

    for (n = 1; n < 4; n++) {
        int m = n;
        typedef short row[m];
        int grid[m][m + 1];
        m = 100;
        grid[n - 1][n] = n;
        observe(sizeof(row) + sizeof grid);
        observe(matrix(n, grid));
        observe(&grid[n] - grid);
    }
}
