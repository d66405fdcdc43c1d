/* Lists every short word over an alphabet, to give each to a model and to the real function. */

void observe(long long);

/* Writes the word with this number, shortest first, and says whether it has at most `most` letters. */
static int spell(char *word, unsigned number, const char *alphabet, unsigned letters, unsigned most)
{
    for (; number; number = (number - 1) / letters) {
        if (!most--)
            return 0;
        *word++ = alphabet[(number - 1) % letters];
    }
    *word = 0;
    return 1;
}

#define EACH_WORD(word, alphabet, most) \
    for (unsigned word##_number = 0; spell(word, word##_number, alphabet, sizeof alphabet - 1, most); word##_number++)

static void offset(const void *found, const void *start) { observe(found ? (char *)found - (char *)start : -1); }

static void bytes(const char *start, unsigned length)
{
    unsigned long long hash = 0;
    while (length--)
        hash = hash * 257 + (unsigned char)*start++;
    observe(hash);
}
