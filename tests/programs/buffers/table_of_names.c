/* A row of a constant table is read at an unknown index. Each name ends in a NUL. */
#include "prelude.h"
#include <string.h>

struct keyword {
    const char *name;
    int next;
};

static const struct keyword keywords[] = {
    {"k0", 3}, {"kk1", 10}, {"kkk2", 17}, {"kkkk3", 24}, {"kkkkk4", 31}, {"k5", 38}, {"kk6", 5}, {"kkk7", 12},
    {"kkkk8", 19}, {"kkkkk9", 26}, {"k10", 33}, {"kk11", 0}, {"kkk12", 7}, {"kkkk13", 14}, {"kkkkk14", 21}, {"k15", 28},
    {"kk16", 35}, {"kkk17", «40¦39»}, {"kkkk18", 9}, {"kkkkk19", 16}, {"k20", 23}, {"kk21", 30}, {"kkk22", 37}, {"kkkk23", 4},
    {"kkkkk24", 11}, {"k25", 18}, {"kk26", 25}, {"kkk27", 32}, {"kkkk28", 39}, {"kkkkk29", 6}, {"k30", 13}, {"kk31", 20},
    {"kkk32", 27}, {"kkkk33", 34}, {"kkkkk34", 1}, {"k35", 8}, {"kk36", 15}, {"kkk37", 22}, {"kkkk38", 29}, {"kkkkk39", 36},
};

int main(void)
{
    unsigned row = __VERIFIER_nondet_int();
    if (row >= sizeof keywords / sizeof *keywords)
        return 0;
    struct keyword found = keywords[row];
    return strlen(keywords[found.next].name) + strlen(found.name); //~ out-of-bounds
}
