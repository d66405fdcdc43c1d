static int table[2];

static int *pick(void)
{
    return table;
}

const int limit = 4;

int *first_table(void)
{
    return pick();
}
