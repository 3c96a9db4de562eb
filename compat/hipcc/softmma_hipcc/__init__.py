"""softmma-hipcc: preprocesses HIP, rewrites it as C++, and hands that to the host's compiler."""


class HipccError(Exception):
    """A mistake in the command or the source, with a message for the user."""
