/* Sound: `gmtime_r` gives a month from 0 to 11. */

#include <stdio.h>
#include <time.h>

static const char *names[12] = { "J", "F", "M", "A", "M", "J", "J", "A", "S", "O", "N", "D" };

int main(void)
{
    time_t now = time(NULL);
    struct tm parts;
    if (!gmtime_r(&now, &parts))
        return 1;
    puts(names[parts.tm_mon]);
    return 0;
}
