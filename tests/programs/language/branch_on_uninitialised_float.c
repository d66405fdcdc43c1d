/* A branch on a float hides no fault. */
//@ known-miss: missed: no run goes past a branch on a float

int main(void)
{
    double d;
    if (d * 2 > 3) //~ uninit-read
        return 1;
}
