/* Finding files. A result that is not const is the caller's to free. */
#pragma once

/* What follows the last slash. basename(3) differs between libcs, and may write to its argument. */
const char *path_last_part(const char *path);

/* This program's file, with links resolved, or NULL. */
char *path_of_tool(void);

/* The file at `relative` from the folder that holds `file`, with links resolved, or NULL. */
char *path_beside(const char *file, const char *relative);

/* The file that a shell would run for this command, or NULL. */
char *path_of_command(const char *command);
