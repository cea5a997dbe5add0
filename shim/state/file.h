/* The file that holds a user's table: where it is, whether to trust it, and how it is made.
 * These calls change errno, and keep no descriptor. */
#pragma once

#include "shim/state/table.h"

#include <sys/types.h>

#define STATE_FILE_NAME "accounts-v" TABLE_VERSION

enum { STATE_PATH_BYTES = 1024, STATE_FAULT_BYTES = 200 };

struct file_identity {
    uint64_t device, inode;
};

struct state_fault {
    const char *what;
    int error; /* an errno value, or 0 */
};

/* Writes the folder's path: `configured`, or the user's default for NULL. False if too long. */
bool state_folder(const char *configured, uid_t user, char folder[STATE_PATH_BYTES]);

/* Maps the user's table, after making the folder and the file or replacing a bad file.
 * Returns NULL and the fault if it cannot. */
struct state_table *state_file_map(const char *configured, uid_t user,
                                   struct file_identity *identity, struct state_fault *fault);

/* Whether that file is still in its place, whole and the user's alone. One system call. */
bool state_file_is_current(const char *configured, uid_t user, struct file_identity identity);

/* Copies the table of whoever owns the folder, and changes nothing. */
bool state_file_read(const char *configured, struct state_table *copy, struct state_fault *fault);

void state_fault_describe(struct state_fault fault, char *text, size_t size);
