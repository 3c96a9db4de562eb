#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char TEMPORARY_NAME[] = ".softmma-XXXXXX";

/* The outputs whose temporary files a signal must remove. */
static output *_Atomic pending;

static void remove_pending_and_die(int signal_number) {
    for (const output *out = pending; out; out = out->next)
        unlink(out->temporary);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void watch_signals(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction action;
        sigaction(fatal[i], NULL, &action);
        if (action.sa_handler != SIG_DFL) continue; /* as under nohup */
        action.sa_handler = remove_pending_and_die;
        sigaction(fatal[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a size limit then fails the write, as a full disk does */
}

static void forget(output *out) {
    if (pending == out) pending = out->next;
    for (output *other = pending; other; other = other->next)
        if (other->next == out) other->next = out->next;
    free(out->target);
    free(out->temporary);
    *out = (output){0};
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static char *temporary_beside(const char *target) {
    const char *slash = strrchr(target, '/');
    int folder_length = slash ? (int)(slash - target) + 1 : 0;
    size_t size = folder_length + sizeof TEMPORARY_NAME;
    char *name = malloc(size);
    if (name) snprintf(name, size, "%.*s%s", folder_length, target, TEMPORARY_NAME);
    return name;
}

/* `existing` is NULL for a new file. Sets errno on failure. */
static FILE *open_temporary(output *out, const struct stat *existing) {
    if (existing && access(out->path, W_OK) != 0) return NULL;
    out->target = existing ? realpath(out->path, NULL) : strdup(out->path);
    out->temporary = out->target ? temporary_beside(out->target) : NULL;
    if (!out->temporary) return NULL;

    watch_signals();
    out->next = pending;
    pending = out;
    int descriptor = mkstemp(out->temporary);
    if (descriptor < 0) return NULL;
    fchmod(descriptor, existing ? existing->st_mode & 0777 : new_file_mode());
    FILE *file = fdopen(descriptor, "wb");
    if (file) return file;
    close(descriptor);
    unlink(out->temporary);
    return NULL;
}

exit_status output_open(output *out, const char *path) {
    *out = (output){.path = path};
    if (!*path) return BAD_INPUT("the name of the output file is empty");
    struct stat existing;
    if (strcmp(path, "-") == 0)
        out->file = stdout;
    else if (stat(path, &existing) == 0)
        out->file = S_ISREG(existing.st_mode) ? open_temporary(out, &existing) : fopen(path, "wb");
    else if (errno == ENOENT)
        out->file = open_temporary(out, NULL);
    if (out->file) return EXIT_OK;

    exit_status status = file_error("write", path);
    forget(out);
    return status;
}

static bool flush(const output *out) {
    if (fflush(out->file) != 0 || ferror(out->file)) return false;
    return !out->temporary || fsync(fileno(out->file)) == 0;
}

exit_status output_close(output *out, exit_status status) {
    if (status == EXIT_OK && !flush(out)) status = file_error("write", out->path);
    if (out->file != stdout && fclose(out->file) != 0 && status == EXIT_OK)
        status = file_error("write", out->path);
    if (out->temporary) {
        if (status == EXIT_OK && rename(out->temporary, out->target) != 0)
            status = file_error("write", out->path);
        if (status != EXIT_OK) unlink(out->temporary);
    }
    forget(out);
    return status;
}
