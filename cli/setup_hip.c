/* softmma setup-hip: gets what softmma-hipcc needs. The work is done by a part of that program. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for asprintf */
#include "commands.h"
#include "installation.h"
#include "support/options.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Appends "--name=value", which cannot be taken for another option whatever the value. */
static exit_status pass_on(char ***end, const char *name, const char *value) {
    if (value && asprintf((*end)++, "%s=%s", name, value) < 0) return NO_MEMORY("an option");
    return EXIT_OK;
}

exit_status setup_hip_command(int argc, char **argv) {
    const char *suite = NULL, *mirror = NULL, *keyring = NULL;
    bool refresh = false;
    const cli_option options[] = {
        TEXT_OPTION("--suite", "NAME", "the suite of Debian to take; forky by default", &suite),
        TEXT_OPTION("--mirror", "URL", "Debian's archive; by default, the one that apt uses",
                    &mirror),
        TEXT_OPTION("--keyring", "FILE", "the keys that sign it; by default, Debian's", &keyring),
        FLAG_OPTION("--refresh", "fetch again, although there is a copy", &refresh),
        {0}};
    const command_syntax syntax = {
        "[--suite NAME] [--mirror URL] [--keyring FILE] [--refresh]",
        "Unpacks AMD's HIP headers and device libraries from Debian's archive, for\n"
        "softmma-hipcc on a system without ROCm. It needs apt, but not root, and checks\n"
        "Debian's signatures. The copy goes in ~/.local/share/softmma/hip, or below\n"
        "XDG_DATA_HOME. Once it is there, this does nothing.",
        options, 0, 0};
    arguments none;
    TRY(parse_arguments(&syntax, argc, argv, &none));

    installation here;
    TRY(installation_find(&here, "libexec/setup-hip", "hipcc/setup-hip"));
    char *words[6] = {here.part}, **end = words + 1;
    TRY(pass_on(&end, "--suite", suite));
    TRY(pass_on(&end, "--mirror", mirror));
    TRY(pass_on(&end, "--keyring", keyring));
    if (refresh) *end = "--refresh";
    execv(here.part, words);
    return UNSUPPORTED("cannot run '%s': %s", here.part, strerror(errno));
}
