/* gcc and clang evaluate initialisers in the order of the members, and not as they are written. */

struct pair {
    int first, second;
};

static int counter;

static int next(void) { return counter++; }

int main(void)
{
    int slots[1];
    struct pair pair = { .second = next(), .first = next() };
    slots[pair.«second¦first»] = 1; //~ out-of-bounds
    return 0;
}
