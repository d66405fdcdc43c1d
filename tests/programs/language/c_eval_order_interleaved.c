/* A call may come between two steps of another operand, even across a sequence point in it. */

static int spare, *cell = &spare;

static int clear(void)
{
    cell = 0;
    return 0;
}

int main(void)
{
    int *seen;
    return («cell ? *cell¦(seen = cell) ? *seen» : 0) | clear(); //~ null-deref
}
