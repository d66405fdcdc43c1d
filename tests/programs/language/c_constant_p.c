/* Only an optimiser sees that the index is a constant, and takes the first arm. */
//@ known-miss: possible: a run gets the answers of a compiler that does not optimise

static inline int at(int *slots, int index)
{
    return __builtin_constant_p(index) ? slots[index«¦ & 3»] : slots[index & 3]; //~ out-of-bounds
}

int main(void)
{
    int slots[4] = { 0 };
    return at(slots, 4);
}
