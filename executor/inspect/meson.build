# Observers: the debugger and the summary.
