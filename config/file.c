#include "config/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int check_kind(const char *path, const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return EISDIR;
    /* /dev/null is the customary way to ask for no config. */
    if (!S_ISREG(status->st_mode) && strcmp(path, "/dev/null") != 0)
        return ESPIPE;
    return status->st_size > CONFIG_MAX_FILE_BYTES ? EFBIG : 0;
}

static int read_text(int descriptor, struct config_file *file)
{
    size_t size = (size_t)file->status.st_size;
    file->text = malloc(size + 1);
    if (!file->text)
        return ENOMEM;
    while (file->length < size) {
        ssize_t count = read(descriptor, file->text + file->length, size - file->length);
        if (count == 0)
            break;
        if (count > 0)
            file->length += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    file->text[file->length] = '\0';
    return 0;
}

int config_file_read(const char *path, struct config_file *file)
{
    *file = (struct config_file){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    int error = fstat(descriptor, &file->status) == 0 ? check_kind(path, &file->status) : errno;
    if (!error)
        error = read_text(descriptor, file);
    close(descriptor);
    if (error) {
        free(file->text);
        file->text = NULL;
    }
    return error;
}

void config_file_report(struct faults *faults, int error)
{
    if (error == EISDIR)
        faults_add(faults, "this is a directory, not a file");
    else if (error == ESPIPE || error == ENXIO)
        faults_add(faults, "this is a pipe, socket or device, not a regular file");
    else if (error == EFBIG)
        faults_add(faults, "the file is larger than the limit of 1 MiB");
    else
        faults_add(faults, "cannot read the file: %s", strerror(error));
}

bool config_file_is_absent(int error)
{
    return error == ENOENT || error == ENOTDIR;
}
