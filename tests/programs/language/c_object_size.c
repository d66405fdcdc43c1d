/* Only an optimiser sees the size of the array, and takes the branch. */
//@ known-miss: possible: a run gets the answers of a compiler that does not optimise

static inline void terminate(char *text)
{
    if (__builtin_object_size(text, 0) == 8)
        text[«8¦7»] = 0; //~ out-of-bounds
}

int main(void)
{
    char text[8];
    terminate(text);
    return 0;
}
