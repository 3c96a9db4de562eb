#include "output.h"

#include "analysis/text.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static const char TEMPORARY_NAME[] = ".softmma-XXXXXX";

/* The outputs whose temporary files a signal must remove. */
static output *_Atomic pending;

void outputs_abandon(void) {
    for (const output *out = pending; out; out = out->next)
        unlink(out->temporary);
}

static void remove_pending_and_die(int signal_number) {
    outputs_abandon();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void watch_signals(void) {
    static const int fatal[] = {SIGABRT, SIGALRM, SIGBUS,  SIGHUP,  SIGINT,  SIGPIPE,
                                SIGQUIT, SIGSEGV, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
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

/* The path of `name` in the folder that holds `path`, or NULL. */
static char *beside(const char *path, const char *name) {
    int length = *name == '/' ? 0 : folder_length(path);
    size_t size = length + strlen(name) + 1;
    char *joined = malloc(size);
    if (joined) snprintf(joined, size, "%.*s%s", length, path, name);
    return joined;
}

/* The links in /proc, to which /dev/stdout and /dev/fd lead, stand for files that are open. */
static bool is_in_proc(const struct stat *link) {
    struct stat proc;
    return lstat("/proc/self", &proc) == 0 && proc.st_dev == link->st_dev;
}

/* Sets the target to where the path's links end, even if nothing is there. It is a link itself only
 * if it stands for an open file. Sets errno on failure. */
static bool follow_links(output *out, bool *is_open_file) {
    out->target = strdup(out->path);
    for (int links = 0; out->target && links < MAX_LINKS; links++) {
        struct stat about;
        if (lstat(out->target, &about) != 0) return errno == ENOENT;
        *is_open_file = S_ISLNK(about.st_mode) && is_in_proc(&about);
        if (!S_ISLNK(about.st_mode) || *is_open_file) return true;
        char text[PATH_MAX + 1] = "";
        if (readlink(out->target, text, PATH_MAX) < 0) return false;
        char *next = beside(out->target, text);
        free(out->target);
        out->target = next;
    }
    errno = out->target ? ELOOP : ENOMEM;
    return false;
}

/* Our own descriptor is written where it stands, and another process's file at its end. */
static FILE *open_again(const char *link, const struct stat *about) {
    int64_t number;
    if (!parse_integer(link + folder_length(link), &number) || !is_open_as(about, (int)number))
        return fopen(link, "ab");
    if (number == STDOUT_FILENO) return stdout;
    int copy = dup((int)number);
    FILE *file = copy < 0 ? NULL : fdopen(copy, "wb");
    if (!file && copy >= 0) close(copy);
    return file;
}

/* `existing` is NULL for a new file. Sets errno on failure. */
static FILE *open_temporary(output *out, const struct stat *existing) {
    if (existing && access(out->target, W_OK) != 0) return NULL;
    out->temporary = beside(out->target, TEMPORARY_NAME);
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

/* What is printed there would go to a file that no longer has a name. */
static exit_status check_not_printed_to(const char *path, const struct stat *about) {
    if (!is_open_as(about, STDOUT_FILENO) && !is_open_as(about, STDERR_FILENO)) return EXIT_OK;
    return BAD_INPUT("the output %s is the same file as standard %s; write to another", path,
                     is_open_as(about, STDOUT_FILENO) ? "output" : "error");
}

static exit_status open_path(output *out, file_kind kind) {
    bool is_open_file = false;
    if (!follow_links(out, &is_open_file)) return file_error("write", out->path);
    struct stat about;
    bool exists = stat(out->target, &about) == 0;
    if (exists) TRY(claim_output(out->path, &about));

    if (!exists) {
        out->file = open_temporary(out, NULL);
    } else if (is_open_file) {
        out->file = open_again(out->target, &about);
    } else if (!S_ISREG(about.st_mode)) {
        out->file = fopen(out->target, "wb");
    } else {
        TRY(check_not_printed_to(out->path, &about));
        TRY(check_replaceable(out->path, kind));
        out->file = open_temporary(out, &about);
    }
    return out->file ? EXIT_OK : file_error("write", out->path);
}

exit_status output_open(output *out, const char *path, file_kind kind) {
    *out = (output){.path = path};
    if (!*path) return BAD_INPUT("the name of the output file is empty");
    TRY(check_output_name(path, kind));
    if (strcmp(path, "-") == 0) {
        out->file = stdout;
        return EXIT_OK;
    }
    exit_status status = open_path(out, kind);
    if (status != EXIT_OK) forget(out);
    return status;
}

exit_status keep_off_standard_output(const char *path, const char *other) {
    struct stat about;
    bool is_discarded = stat(path, &about) == 0 && S_ISCHR(about.st_mode) && !isatty(STDOUT_FILENO);
    if (!is_standard_output(path) || is_discarded) return EXIT_OK;
    return BAD_INPUT("%s is standard output, where %s goes; write to another file", path, other);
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
