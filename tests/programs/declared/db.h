/* A library with no source. `auxiliary/db.toml` declares what its functions and hooks do. */

#include <stdlib.h>

typedef struct db db;

db *db_open(void);
int db_open_at(db **out);
void db_close(db *it);
char *db_name(db *it);
void db_adopt(db *it, void *block);
void db_bind(db *it, char *text);
void db_step(db *it);
void db_read(char *bytes, int size);

struct hooks {
    void *(*get)(size_t count, size_t size);
    void *(*resize)(void *block, size_t size);
};

struct {
    int id;
    struct hooks hooks;
} context;

void (*release)(void *block);
