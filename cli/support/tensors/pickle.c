/* torch.save writes a pickle, which is a program. Only PyTorch can read one without running it. */
#include "analysis/text.h"
#include "cli/support/files.h"
#include "readers.h"

#include <string.h>

/* Before 2.6, a file could get past weights_only. Clones part the tensors that share memory, which
 * safetensors refuses. */
static const char CONVERTER[] =
    "import os, sys, torch, safetensors.torch\n"
    "def flat(x, *path):\n"
    "    if torch.is_tensor(x): yield \".\".join(path) or \"tensor\", "
    "x.to_dense().contiguous().clone()\n"
    "    if isinstance(x, (list, tuple)): x = dict(enumerate(x))\n"
    "    for key in x if isinstance(x, dict) else (): yield from flat(x[key], *path, str(key))\n"
    "new = os.path.basename(sys.argv[1]) + \".safetensors\"\n"
    "if torch.__version__ < \"2.6\": sys.exit(\"this is not safe before PyTorch 2.6\")\n"
    "if os.path.lexists(new): sys.exit(new + \" exists\")\n"
    "saved = torch.load(sys.argv[1], map_location=\"cpu\", weights_only=True)\n"
    "safetensors.torch.save_file(dict(flat(saved)), new)";

exit_status refuse_pickle(const char *path) {
    const char *file = strcmp(path, "-") == 0 ? "model.pt" : path;
    report("%s is a pickle, as torch.save writes, and is never read, since that could run code. "
           "If it holds more than tensors, such as a whole module, save those with safetensors "
           "where it was made. Otherwise this writes them to %s.safetensors:",
           path, file + folder_length(file));
    fputs("python3 -c", stderr);
    write_shell_word(stderr, CONVERTER);
    write_shell_word(stderr, file);
    fputc('\n', stderr);
    return EXIT_BAD_INPUT;
}
