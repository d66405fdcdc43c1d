static int table[4];

static int *pick(void)
{
    return table;
}

extern int RUST_INDEX;
int exported(void);

int *second_table(void)
{
    return pick();
}

int second_read(void)
{
    return table[RUST_INDEX + exported()]; //~ out-of-bounds
}
