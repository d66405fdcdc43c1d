/* A branch on a float confirms no fault. */
//@ known-miss: false-warning: the values of floats are not tracked

int main(void)
{
    double d = 1;
    int *p = 0;
    if (d * 2 > 3)
        return *p;
}
