/* Calls that all change one variable have too many orders to try, so nothing is proved. */
//@ known-miss: unproved: the orders of an expression are tried one by one

static unsigned counter;

static unsigned next(void) { return counter++; }

int main(void)
{
    return next() ^ next() ^ next() ^ next() ^ next() ^ next() ^ next() ^ next() ^ next();
}
