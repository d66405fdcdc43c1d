#include <shapecheck.h>

SHAPECHECK_CONTRACT(sign)(int n)
{
    SHAPECHECK_ENSURES_RESULT(int it, it >= «0¦-1»); //~ broken-invariant
}
