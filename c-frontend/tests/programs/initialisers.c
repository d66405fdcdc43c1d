/* Static and automatic objects get the same values from the same initialisers. */
void observe(long long);

struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; unsigned kind : 4, more : 7; const char *text; int *count; };
union either { char byte; long long wide; };
struct sized { int count; short items[]; };

static int answer(void) { return 42; }
int counts[4] = { [1] = 5, 6 }, tentative, tentative;
extern int later;
static struct sized sized = { 2, { 8, 9 } };
static struct self { struct self *next; } first, second = { &first }, first = { &second };
static int *literal = (int[]){ 3, 4 };
static _Thread_local int local = 6;

#define OBJECTS(storage) do { \
    storage struct shape shapes[] = { \
        { "abcd", 1, 2, 3, 4, 15, 100, "text" + 1, &counts[2] }, \
        [2].corners[1].y = 7, [2].text = "old", [2].text = 0, [2].count = &later }; \
    storage union either either = { .wide = -1 }; \
    storage char text[6] = "ab", exact[] = { "xyz" }; \
    storage int ranged[5] = { [1 ... 3] = 9, [2] = 1 }; \
    storage int (*function)(void) = answer; \
    observe(sizeof shapes); observe(shapes[0].name[3]); observe(shapes[0].corners[1].x); \
    observe(shapes[0].kind); observe(shapes[0].more); observe(*shapes[0].text); \
    observe(*shapes[0].count); observe(shapes[1].count == 0); observe(shapes[2].corners[1].y); \
    observe(!shapes[2].text); observe(*shapes[2].count); observe(either.byte); \
    observe(text[1] + text[5]); observe(sizeof exact); observe(function()); \
    for (int i = 0; i < 5; i++) observe(ranged[i]); \
} while (0)

int later = 11;

void test(void)
{
    OBJECTS(static);
    OBJECTS(auto);
    observe(tentative); observe(sized.items[1]); observe(first.next->next == &first);
    observe(literal[1]++); observe(literal[1]); observe(local); observe(__func__[1]);

    int n = 0, once[3] = { [0 ... 2] = ++n };
    observe(once[2] + n);
    struct point point = { 1, 2 }, copies[2] = { point, [1].y = point.x };
    observe(copies[0].y * 100 + copies[1].x * 10 + copies[1].y);
    for (int i = 0; i < 2; i++) {
        int *fresh = (int[2]){ i };
        observe(fresh[1]++ + fresh[0]);
    }
}
